# The Java library's targets, which the Makefile includes.

.PHONY: jdk test-java lint-java conformance-java soak-java

test: test-java
lint: lint-java
conformance-all: conformance-java

# A machine that lacks Maven, or a JDK of version 17 or later, gets both under .tools/.
HAS_JDK := $(shell command -v mvn >/dev/null && javac -version 2>&1 | grep -E '^javac (1[7-9]|[2-9][0-9])')
ifeq ($(HAS_JDK),)
export JAVA_HOME := $(CURDIR)/.tools/java/lib/jvm
export PATH := $(PATH):$(CURDIR)/.tools/java/bin
jdk: .tools/java/bin/mvn
endif
export JAVA := $(if $(JAVA_HOME),$(JAVA_HOME)/bin/)java

.tools/java/bin/mvn:
	scripts/conda-install "$(CURDIR)/.tools/java" openjdk=17 maven

# Maven's own runs are short, so the optimising compiler would only cost time.
# failOnWarning adds -Werror to the pom's -Xlint:all.
MAVEN := MAVEN_OPTS="$$MAVEN_OPTS -XX:+UseSerialGC -XX:TieredStopAtLevel=1" \
	mvn --batch-mode --quiet -f bindings-jvm -Dcargo.skip -Dmaven.compiler.failOnWarning
DEBUG_LIBRARY := -Dnative.folder="$(CARGO_TARGET)/debug"

test-java: jdk build-debug
	$(MAVEN) $(DEBUG_LIBRARY) test

lint-java: jdk
	$(MAVEN) spotless:check

conformance-java: jdk build-debug kube
	$(WITH_CLUSTER) env $(MAVEN) $(DEBUG_LIBRARY) test -Dgroups=cluster -DexcludedGroups=

# An argument file for `java`, with the optimised library and its dependencies.
target/bench/classpath: jdk build-c
	$(MAVEN) -Dnative.folder="$(LIBRARY_FOLDER)" compile exec:exec \
		-Dexec.executable=echo -Dexec.args="-cp %classpath" -Dexec.outputFile="$(CURDIR)/$@"

soak-java: target/bench/classpath
	"$(JAVA)" @$< -Xms64m -Xmx64m -XX:+AlwaysPreTouch -XX:+UseSerialGC -XX:TieredStopAtLevel=1 bindings-jvm/Soak.java

# The classes are those compiled against fabric8 7, as in the jar. The operator SDK needs version 7.
.PHONY: conformance-fabric8-8
conformance-fabric8-8: conformance-java
	$(WITH_CLUSTER) env $(MAVEN) surefire:test -Dfabric8.version=8.0.0 \
		-Dtest=ModelsTest,StoriesTest -DexcludedGroups=
