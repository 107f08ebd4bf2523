module kubepatch/schemas/generate

go 1.24

require go.yaml.in/yaml/v2 v2.4.4
