package storage_test

import (
	"strings"
	"testing"

	"almanac/cmd/almanac/internal/cmdtest"
	"almanac/cmd/almanac/internal/fault"
	"almanac/cmd/almanac/internal/forget"
	"almanac/cmd/almanac/internal/night"
	"almanac/cmd/almanac/internal/storage"
	"almanac/internal/s3/s3test"
)

const bucket = "s3://" + s3test.Bucket + "/ci"

func TestABucketUnitesWhatIsPushed(t *testing.T) {
	s := twoRuns(t)
	s3test.Serve(t)
	s.WS.Flags.Remote = bucket
	cmdtest.Must(t, storage.Pull(t.Context(), s.WS))
	cmdtest.Contains(t, s.Stderr(), bucket+" has no store yet")

	for store, run := range map[string]int64{"a": firstRun, "b": secondRun} {
		harvest(t, s, store, run)
		cmdtest.Must(t, storage.Push(t.Context(), s.WS))
		cmdtest.Contains(t, s.Stderr(), "Pushed the store to "+bucket)
	}
	cmdtest.Must(t, storage.Push(t.Context(), s.WS))
	cmdtest.Contains(t, s.Stderr(), "has the whole store already")

	s.WS.Flags.Store = "fresh"
	cmdtest.Must(t, storage.Pull(t.Context(), s.WS))
	cmdtest.Equal(t, "the store", held(t, s), holdings{Runs: 2, Executions: 2})
}

func TestAForgottenRunLeavesTheBucket(t *testing.T) {
	s := twoRuns(t)
	server := s3test.Serve(t)
	s.WS.Flags.Remote = bucket
	harvest(t, s, "store", everyRun)
	cmdtest.Must(t, storage.Push(t.Context(), s.WS))
	cmdtest.Must(t, forget.Run(t.Context(), s.WS, forget.Unwanted{Runs: []int64{firstRun}}))
	cmdtest.Must(t, storage.Push(t.Context(), s.WS))

	compared := 0
	for key, content := range server.Objects() {
		if stamped, isFile := strings.CutPrefix(key, "ci/almanac-files/"); isFile {
			path := stamped[:strings.LastIndex(stamped, ".")]
			cmdtest.Equal(t, path+" is as the store has it", string(content) == s.Read("store/"+path), true)
			compared++
		}
	}
	cmdtest.Equal(t, "the bucket has files", compared > 0, true)
}

func TestABucketThatCannotBeReadIsNotAnEmptyOne(t *testing.T) {
	s := twoRuns(t)
	s.WS.Flags.Remote = bucket
	cmdtest.FailsAs(t, storage.Pull(t.Context(), s.WS), fault.ErrUsage, "AWS_ACCESS_KEY_ID is not set")
	s3test.Serve(t)
	s.WS.Flags.Remote = "s3:/history"
	cmdtest.FailsAs(t, storage.Pull(t.Context(), s.WS), fault.ErrUsage, "s3://BUCKET/PREFIX")
	s.WS.Flags.Remote = "s3://absent/ci"
	cmdtest.Fails(t, storage.Pull(t.Context(), s.WS), "there is no bucket absent")
}

func TestWithTheStoreInABucketPagesGoesToOriginOrToItsOwnRemote(t *testing.T) {
	s := twoRuns(t)
	s3test.Serve(t)
	const publishing = "remote = '" + bucket + "'\n[publish]\nenabled = true\n"
	s.Configure(publishing)
	cmdtest.FailsAs(t, night.Run(t.Context(), s.WS, night.Options{}), fault.ErrUsage, "set publish.remote")

	origin := cmdtest.NewRemote(t)
	s.Run("git", "init", "--quiet")
	s.Run("git", "remote", "add", "origin", origin.Dir)
	cmdtest.Must(t, night.Run(t.Context(), s.WS, night.Options{}))
	cmdtest.Equal(t, "origin", origin.Run("git", "for-each-ref", "--format=%(refname)"), "refs/heads/gh-pages")

	other := cmdtest.NewRemote(t)
	s.Configure(publishing + "remote = '" + other.Dir + "'\n")
	cmdtest.Must(t, night.Run(t.Context(), s.WS, night.Options{}))
	cmdtest.Equal(t, "the other", other.Run("git", "for-each-ref", "--format=%(refname)"), "refs/heads/gh-pages")
}
