package tools

func init() {
	register(Tool{
		Name: "pnpm",
		Signs: []Sign{
			cause(Dependency,
				`ERR_PNPM_(?:OUTDATED_LOCKFILE|NO_MATCHING_VERSION|FETCH_404|LOCKFILE_|NO_LOCKFILE|UNSUPPORTED_ENGINE)`,
				`ERR_PNPM_(?:PEER_DEP_ISSUES|BROKEN_LOCKFILE|FROZEN_LOCKFILE|BAD_PM_VERSION|PATCH_|IGNORED_BUILDS)`,
				`Cannot find matching keyid`,
			),
			cause(Config,
				`ERR_PNPM_(?:NO_SCRIPT|NO_PKG_MANIFEST|NO_IMPORTER_MANIFEST|FETCH_40[13])`,
				`FIRST_FAIL.*Command "\S+" not found`,
			),
			cause(Network, `ERR_PNPM_(?:FETCH_5\d\d|META_FETCH_FAIL)`),
			noise(
				`ELIFECYCLE`,
				`ERR_PNPM_RECURSIVE_RUN_FIRST_FAIL`,
				`^Exit status \d`,
			),
		},
	})
}
