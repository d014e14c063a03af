version: "2"

run:
  allow-parallel-runners: true

linters:
  enable: [copyloopvar, depguard, errorlint, exhaustive, lll, misspell, nolintlint, unconvert, unparam, usestdlibvars]
  settings:
    exhaustive:
      default-signifies-exhaustive: true
    lll:
      line-length: 120
      tab-width: 4
    misspell:
      ignore-rules: [cancelled]
    # Data flows one way, and imports follow it. See docs/architecture.md.
    depguard:
      rules:
        foundation:
          list-mode: lax
          files: ["${config-path}/internal/**", "!$test"]
          allow: [almanac/internal/]
          deny:
            - { pkg: almanac/, desc: the foundation imports no stage }
        text:
          list-mode: lax
          files: ["${config-path}/internal/joblog/**", "!$test"]
          deny:
            - { pkg: net, desc: what the rules use has no effects }
            - { pkg: os, desc: what the rules use has no effects }
        data:
          list-mode: lax
          files: ["${config-path}/data/**", "!$test"]
          deny:
            - { pkg: almanac/harvest, desc: the store knows no other stage }
            - { pkg: almanac/analyze, desc: the store knows no other stage }
            - { pkg: almanac/render, desc: the store knows no other stage }
            - { pkg: almanac/site, desc: the store knows no other stage }
            - { pkg: almanac/internal/config, desc: the store knows no threshold }
            - { pkg: almanac/internal/gh, desc: the store does not know GitHub }
        harvest:
          list-mode: lax
          files: ["${config-path}/harvest/**", "!$test"]
          deny:
            - { pkg: almanac/analyze, desc: the harvest does not judge }
            - { pkg: almanac/render, desc: the harvest does not present }
            - { pkg: almanac/site, desc: the harvest does not publish }
        analyze:
          list-mode: lax
          files: ["${config-path}/analyze/**", "!$test"]
          deny:
            - { pkg: almanac/harvest, desc: rules read the store }
            - { pkg: almanac/render, desc: rules do not present }
            - { pkg: almanac/site, desc: rules do not publish }
            - { pkg: almanac/data/remote, desc: rules have no effects }
            - { pkg: almanac/internal/gh, desc: rules have no effects }
            - { pkg: almanac/internal/git, desc: rules have no effects }
            - { pkg: almanac/internal/owners, desc: rules open no file }
            - { pkg: net, desc: rules do not touch the network }
            - { pkg: os, desc: rules do not touch the machine }
            - { pkg: time, desc: rules do not read the clock }
        statistics:
          list-mode: lax
          files: ["${config-path}/analyze/stats/**", "!$test"]
          deny:
            - { pkg: almanac/, desc: this is statistics only }
        render:
          list-mode: lax
          files: ["${config-path}/render/**", "!$test"]
          deny:
            - { pkg: almanac/harvest, desc: views read the record }
            - { pkg: almanac/site, desc: views do not publish }
            - { pkg: almanac/data/remote, desc: views read the record }
            - { pkg: almanac/internal/config, desc: views take their constants from the record }
            - { pkg: almanac/internal/gh, desc: views read the record }
            - { pkg: almanac/internal/git, desc: views read the record }
        site:
          list-mode: lax
          files: ["${config-path}/site/**", "!$test"]
          deny:
            - { pkg: almanac/analyze, desc: the site does not know what a page says }
            - { pkg: almanac/render, desc: the site does not know what a page says }
            - { pkg: almanac/harvest, desc: the site does not know what a page says }
        command:
          list-mode: lax
          files: ["${config-path}/cmd/almanac/*.go", "!$test"]
          deny:
            - { pkg: almanac/harvest, desc: a sequence of stages belongs under cmd/almanac/internal }
            - { pkg: almanac/data, desc: a sequence of stages belongs under cmd/almanac/internal }
            - { pkg: almanac/site, desc: a sequence of stages belongs under cmd/almanac/internal }
  exclusions:
    rules:
      # A struct tag cannot be wrapped.
      - linters: [lll]
        source: '`(json|parquet|toml|yaml):"'

formatters:
  enable: [goimports, golines]
  settings:
    goimports:
      local-prefixes: [almanac]
    golines:
      max-len: 120
      reformat-tags: false
