# .gitlab-ci.yml, for a repository with scenes/, golden/, and ombra's source in third_party/ombra.
golden:
  image: debian:stable
  parallel: 2
  variables:
    GIT_SUBMODULE_STRATEGY: normal
  script:
    - apt-get update && apt-get install -y gcc make libc6-dev libstb-dev
    - make -j -C third_party/ombra
    - >
      third_party/ombra/build/ombra check scenes golden --shard "$CI_NODE_INDEX/$CI_NODE_TOTAL"
      --report ombra-failures/report.html --junit ombra-failures/junit.xml
  artifacts:
    when: always
    paths: [ombra-failures]
    reports:
      junit: ombra-failures/junit.xml
