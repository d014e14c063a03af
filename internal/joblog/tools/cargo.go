package tools

func init() {
	register(Tool{
		Name: "cargo",
		Signs: []Sign{
			cause(Build, "^error\\[E\\d{4}\\]: |^error: linking with `"),
			summary(Build, "^error: could not (?:compile|document) `|^error: failed to run custom build command for"),
			cause(
				Dependency,
				`^error: (?:failed to select a version for|no matching package named|rustc [\d.]+ is not supported by)`,
			),
			cause(
				Dependency,
				"cannot be built because it requires rustc|needs to be updated but --locked|feature `edition\\d+` is required",
			),
			cause(
				Dependency,
				`^error: (?:toolchain '.*' is not install|component '.*' .*is unavailable)|lock file version \d requires`,
			),
			cause(
				Dependency,
				"The system library `.*` required by crate|Could not find directory of OpenSSL installation",
			),
			summary(
				Dependency,
				"^error: failed to (?:get|download|load source for dependency|download replaced source) ?`?",
			),
			cause(
				Config,
				"^error: (?:no such (?:sub)?command|could not find `Cargo\\.toml`|no token found|'cargo-\\w+(?:\\.exe)?' is not installed)",
			),
			cause(
				Other,
				`files in the working directory contain changes that were not yet committed|already exists on crates\.io`,
			),
			cause(
				Lint,
				`^Diff in \S+\.rs(?::\d+:| at line)|^error\[(?:vulnerability|rejected|unmaintained|unsound|banned)\]`,
			),
			summary(
				Lint,
				`^error: \d+ (?:vulnerabilit(?:y|ies)|denied warnings?) found|^(?:advisories|bans|licenses) .*FAILED`,
			),
			noise(
				`^error: aborting due to |^For more information about (?:this|an) error|^Some errors have detailed explanations`,
			),
		},
		Commands: []Command{command(Lint, `clippy|rustfmt|cargo[ -](?:deny|machete|udeps|semver)`)},
	})
}
