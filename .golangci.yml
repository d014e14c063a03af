version: "2"

run:
  build-tags: [tools]

linters:
  enable: [copyloopvar, depguard, errorlint, misspell, nolintlint, unconvert, unparam, usestdlibvars]
  settings:
    misspell:
      ignore-rules: [cancelled]
    # Data flows one way, and imports follow it. See docs/architecture.md.
    depguard:
      rules:
        data:
          list-mode: lax
          files: ["**/data/**", "!$test"]
          allow: [almanac/data, almanac/internal/git, almanac/internal/parallel, almanac/internal/testid, almanac/internal/utc]
          deny:
            - { pkg: almanac/, desc: the store knows nothing else of almanac }
            - { pkg: net/http, desc: the store does not know GitHub }
        harvest:
          list-mode: lax
          files: ["**/harvest/**", "!$test"]
          deny:
            - { pkg: almanac/analyze, desc: the harvest does not judge }
            - { pkg: almanac/render, desc: the harvest does not present }
            - { pkg: almanac/site, desc: the harvest does not publish }
        analyze:
          list-mode: lax
          files: ["**/analyze/**", "!$test"]
          allow: [almanac/internal/joblog, almanac/internal/collect, almanac/internal/parallel, almanac/internal/testid, almanac/internal/utc, almanac/internal/clean, almanac/internal/config, almanac/internal/words]
          deny:
            - { pkg: almanac/harvest, desc: rules read the store }
            - { pkg: almanac/render, desc: rules do not present }
            - { pkg: almanac/site, desc: rules do not publish }
            - { pkg: almanac/internal, desc: rules have no effects }
            - { pkg: net, desc: rules do not touch the network }
            - { pkg: os, desc: rules do not touch the machine }
            - { pkg: time, desc: rules do not read the clock }
        render:
          list-mode: lax
          files: ["**/render/**", "!$test"]
          allow: [almanac/internal/joblog, almanac/internal/collect, almanac/internal/parallel, almanac/internal/testid, almanac/internal/utc, almanac/internal/clean, almanac/internal/words]
          deny:
            - { pkg: almanac/harvest, desc: views read the record }
            - { pkg: almanac/site, desc: views do not publish }
            - { pkg: almanac/internal, desc: views read the record }
        site:
          list-mode: lax
          files: ["**/site/**", "!$test"]
          deny:
            - { pkg: almanac/analyze, desc: the site does not know what a page says }
            - { pkg: almanac/render, desc: the site does not know what a page says }
            - { pkg: almanac/harvest, desc: the site does not know what a page says }

formatters:
  enable: [gofmt]
