.PHONY: playground build-playground test-playground lint-playground

test: test-playground
lint: lint-playground

## Builds the playground, and serves it on loopback. PORT=8080 chooses the port
playground: node
	node playground/build.mjs --serve $(PORT)

# The static site, in playground/dist.
build-playground: node
	node playground/build.mjs

test-playground: build-playground
	node --test playground/test/*.test.mjs

lint-playground: node
	npx biome ci --error-on-warnings playground
	npx tsc -p playground
