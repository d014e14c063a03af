package tools

import (
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"
	"time"

	sdk "github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/aws-sdk-go-v2/service/s3/types"
	"golang.org/x/sync/errgroup"

	"almanac/cmd/almanac/internal/cmdtest"
	"almanac/data/remote"
	"almanac/data/remote/remotetest"
	"almanac/internal/s3/s3test"
)

// TestSeaweedFS is not parallel, as the contract's clients read the process's own variables.
func TestSeaweedFS(t *testing.T) {
	server := startSeaweed(t)
	s3test.PointAt(t, server.url)
	t.Run("the contract", testContract)
	t.Run("clones that push at once lose nothing", server.testClones)
	t.Run("a push that is killed loses nothing", server.testKills)
	t.Run("mistakes are named", server.testMistakes)
	t.Run("what is dropped leaves a plain bucket", func(t *testing.T) { server.testDrop(t, "plain") })
	// This is last, as versioning cannot be undone.
	t.Run("what is dropped leaves a versioned bucket", func(t *testing.T) {
		_, err := server.api.PutBucketVersioning(t.Context(), &sdk.PutBucketVersioningInput{
			Bucket:                  new(s3test.Bucket),
			VersioningConfiguration: &types.VersioningConfiguration{Status: types.BucketVersioningStatusEnabled},
		})
		cmdtest.Must(t, err)
		server.testDrop(t, "versioned")
	})
}

func testContract(t *testing.T) {
	made := 0
	remotetest.Run(t, func(t *testing.T) remotetest.Connect {
		made++
		prefix := fmt.Sprint("contract/", made)
		return func() remote.Backend { return remote.Bucket{Client: s3test.Connect(t, prefix)} }
	})
}

func remoteFlag(prefix string) string {
	return "--remote=s3://" + s3test.Bucket + "/" + prefix
}

func (s *seaweed) testClones(t *testing.T) {
	hub := cmdtest.Serve(t, cmdtest.RecentDays(9))
	whole := cmdtest.NewMachine(t, hub)
	whole.Almanac("harvest")

	var clones []*cmdtest.Machine
	for _, window := range []string{"--since 20d --until 4d", "--since 5d"} {
		clone := s.admit(cmdtest.NewMachine(t, hub))
		clone.Almanac("harvest " + window)
		clones = append(clones, clone)
	}
	var pushes errgroup.Group
	for _, clone := range clones {
		pushes.Go(func() error {
			said, err := clone.Command("almanac", "store", "push", remoteFlag("clones")).CombinedOutput()
			if err != nil {
				return fmt.Errorf("%w: %s", err, said)
			}
			return nil
		})
	}
	cmdtest.Must(t, pushes.Wait())
	s.wantRowsOf(t, whole, "clones")
}

func (s *seaweed) testKills(t *testing.T) {
	m := s.admit(cmdtest.NewMachine(t, cmdtest.Serve(t, cmdtest.RecentDays(9))))
	m.Almanac("harvest --until 7d")
	m.Almanac("store push " + remoteFlag("kills"))
	m.Almanac("harvest")
	for wait := 20 * time.Millisecond; wait < 400*time.Millisecond; wait *= 2 {
		push := m.Command("almanac", "store", "push", remoteFlag("kills"))
		cmdtest.Must(t, push.Start())
		time.Sleep(wait)
		_ = push.Process.Kill() // it may have ended
		_ = push.Wait()
		s.pulled(t, "kills")
	}
	m.Almanac("store push " + remoteFlag("kills"))
	s.wantRowsOf(t, m, "kills")
}

// pulled is a new machine with the store under a prefix, which must be whole.
func (s *seaweed) pulled(t *testing.T, prefix string) *cmdtest.Machine {
	t.Helper()
	m := s.admit(cmdtest.NewMachine(t, nil))
	cmdtest.Lacks(t, m.AlmanacExits(0, "store pull "+remoteFlag(prefix)).Stderr, "Warning")
	cmdtest.Lacks(t, m.Almanac("store verify"), "lacks rows")
	return m
}

func (s *seaweed) wantRowsOf(t *testing.T, whole *cmdtest.Machine, prefix string) {
	t.Helper()
	fresh := s.pulled(t, prefix)
	for _, table := range []string{"runs", "attempts", "jobs", "steps", "artifacts", "results", "misses"} {
		sql := "SELECT count(*), sum(run_id) FROM {" + table + "}"
		cmdtest.Equal(t, "the rows of "+table, query(fresh, sql), query(whole, sql))
	}
}

func (s *seaweed) testMistakes(t *testing.T) {
	const wrong = "WRONGVALUE0000000001"
	for variable, want := range map[string]string{
		"AWS_ACCESS_KEY_ID":     "does not know the key in AWS_ACCESS_KEY_ID",
		"AWS_SECRET_ACCESS_KEY": "AWS_SECRET_ACCESS_KEY is not the secret",
	} {
		m := s.admit(cmdtest.NewMachine(t, nil))
		m.Setenv(variable, wrong)
		said := m.AlmanacExits(1, "store pull "+remoteFlag("ci")).Stderr
		cmdtest.Contains(t, said, want)
		cmdtest.Lacks(t, said, wrong, s3test.AccessKey, s3test.SecretKey)
	}
	m := s.admit(cmdtest.NewMachine(t, nil))
	m.CopyFirstStore()
	cmdtest.Contains(t, m.AlmanacExits(1, "store push --remote s3://absent/ci").Stderr, "there is no bucket absent")
}

func (s *seaweed) testDrop(t *testing.T, prefix string) {
	bucket := remote.Bucket{Client: s3test.Connect(t, prefix)}
	remotetest.Change(t, bucket, remotetest.Putting(remotetest.Texts{"repo=a%2Fb/a": "secret", "b": "stays"}))
	out := remotetest.Putting(remotetest.Texts{"repo=a%2Fb/a": "clean"})
	out.DropHistory = true
	remotetest.Change(t, bucket, out)

	listing := &sdk.ListObjectVersionsInput{Bucket: new(s3test.Bucket), Prefix: new(prefix + "/almanac-files/")}
	listed, err := s.api.ListObjectVersions(t.Context(), listing)
	cmdtest.Must(t, err)
	var contents []string
	for _, version := range listed.Versions {
		wanted := &sdk.GetObjectInput{Bucket: listing.Bucket, Key: version.Key, VersionId: version.VersionId}
		object, err := s.api.GetObject(t.Context(), wanted)
		cmdtest.Must(t, err)
		content, err := io.ReadAll(object.Body)
		cmdtest.Must(t, err)
		cmdtest.Must(t, object.Body.Close())
		contents = append(contents, string(content))
	}
	slices.Sort(contents)
	cmdtest.Equal(t, "every version of every file", strings.Join(contents, " "), "clean stays")
}
