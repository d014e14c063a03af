package ci

import (
	"context"
	"strconv"
	"strings"
	"time"

	"almanac/internal/config"
	"almanac/internal/gh"
	"almanac/render/actions"
	"almanac/render/comment"
)

const (
	verdictTitle = "almanac ci verdict"
	verdictTries = 4
)

// Verdict reports on the head of a pull request, or of the default branch.
type Verdict struct {
	Client *gh.Client
	Config *config.Config
	Step   actions.Step
	// Checkout is the folder of a checkout of the default branch, whose workflow files say what must run.
	Checkout string
	// Pull is the pull request's number, or 0 for the default branch.
	Pull int
	// Post lets it write to GitHub.
	Post     bool
	Reporter comment.Reporter
	// Pause is the first wait after the evidence changed between two readings. Each later one is twice as long.
	Pause time.Duration

	passes  map[attemptKey]passedRun // those that have been read
	redRuns map[string]*gh.Run       // of the last reading, by workflow
}

// subject is what gets a verdict: a pull request or the default branch.
type subject interface {
	// read gathers the evidence on its present head.
	read(ctx context.Context) (*comment.Evidence, error)
	// plan returns the write that gives it the verdict in text, or nil if none is needed.
	plan(ctx context.Context, evidence *comment.Evidence, text string) (write, error)
}

// write is one planned change on GitHub.
type write interface {
	apply(ctx context.Context, client *gh.Client) error
}

// outcome is how one try at a verdict ended.
type outcome int

const (
	// printed means that there was nothing to post.
	printed outcome = iota
	posted
	// overtaken means that the evidence changed before the verdict could be posted.
	overtaken
)

// Run prints the verdict comment. With Post it also writes it, once two readings of the evidence agree.
func (v *Verdict) Run(ctx context.Context) error {
	v.passes = map[attemptKey]passedRun{}
	var of subject = pullRequest{Verdict: v}
	if v.Pull == 0 {
		of = defaultBranch{Verdict: v}
	}
	pause := v.Pause
	for try := range verdictTries {
		if try > 0 {
			time.Sleep(pause)
			pause *= 2
		}
		evidence, err := of.read(ctx)
		if err != nil {
			return err
		}
		v.addCauses(ctx, evidence)
		text := comment.Verdict(evidence, v.Reporter)
		result, err := v.post(ctx, of, evidence, text)
		if err != nil {
			return err
		}
		if result != overtaken {
			return v.print(evidence, text, result)
		}
	}
	v.Step.Annotate(actions.Notice, verdictTitle,
		"The runs kept changing, so nothing was posted. The next one to end reports again.")
	return nil
}

// post reads the evidence again just before it writes, so that it cannot bury a newer verdict under an older one.
func (v *Verdict) post(ctx context.Context, of subject, evidence *comment.Evidence, text string) (outcome, error) {
	if !v.Post {
		return printed, nil
	}
	planned, err := of.plan(ctx, evidence, text)
	if err != nil || planned == nil {
		return printed, err
	}
	again, err := of.read(ctx)
	if err != nil {
		return printed, err
	}
	if again.Fingerprint() != evidence.Fingerprint() {
		return overtaken, nil
	}
	return posted, planned.apply(ctx, v.Client)
}

func (v *Verdict) print(evidence *comment.Evidence, text string, result outcome) error {
	v.Step.Printf("%s", strings.TrimSuffix(text, "\n"))
	return v.Step.Output(
		"verdict", string(evidence.State),
		"colour", string(evidence.Colour),
		"head", evidence.Head,
		"posted", strconv.FormatBool(result == posted),
	)
}
