package storage

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path"
	"slices"

	"almanac/analyze"
	"almanac/cmd/almanac/internal/forget"
	"almanac/cmd/almanac/internal/privacy"
	"almanac/cmd/almanac/internal/report"
	"almanac/cmd/almanac/internal/workspace"
	"almanac/data"
	"almanac/data/remote"
	"almanac/internal/git"
	"almanac/internal/s3"
	"almanac/internal/utc"
)

// Remote is where the store is kept between nights.
type Remote struct {
	ws  *workspace.Workspace
	git git.Remote
	// bucket is nil unless the store is in S3, and then git is not used.
	bucket *s3.Client
	memory remote.BucketMemory
	// veil is set for a transfer that is no part of a night, which has its own.
	veil *privacy.Veil
	// hasToldOfBarred is set once a push has said that it leaves out some repositories.
	hasToldOfBarred bool
	// hasSent is set once a push has changed the remote.
	hasSent bool
}

func (r *Remote) String() string {
	if r.bucket != nil {
		return r.bucket.String()
	}
	return r.git.String()
}

// FindRemote returns the remote that the flags or the configuration give.
func FindRemote(ctx context.Context, ws *workspace.Workspace) (*Remote, error) {
	if ws.InBucket() {
		bucket, err := ws.Bucket()
		if err != nil {
			return nil, err
		}
		return &Remote{ws: ws, bucket: bucket}, nil
	}
	found, err := ws.Remote(ctx)
	if err != nil {
		return nil, err
	}
	return &Remote{ws: ws, git: found}, nil
}

// Pull adds the remote's store to the local one. After a *data.ConflictError, the pull is whole none the less.
// For as long as ctx lasts, the store then fetches any day that was not chosen and is needed after all.
func (r *Remote) Pull(ctx context.Context, store *data.Writer, choice Choice) error {
	store.BorrowFrom(func(loan data.Loan) error {
		if _, err := r.pushAddress(ctx); err != nil { // for the token that it renews
			return err
		}
		return remote.Lend(ctx, r.backend(store), loan)
	})
	options := choice.options()
	options.Outlines = choice.outlines()
	result, err := remote.Pull(ctx, store, r.backend(store), options)
	r.tell(result)
	r.ws.FollowRenames(store.Store)
	if _, err := forget.Settle(r.ws, store); err != nil {
		return err
	}
	if err := pinConflicts(err); err != nil {
		return err
	}
	if result.Found {
		r.ws.Logf("Pulled the store from %s.", r)
	} else if r.bucket != nil {
		r.ws.Logf("%s has no store yet.", r)
	} else {
		r.ws.Logf("%s has no store in %s yet.", r.git, r.ws.Config.StoreRef)
	}
	return nil
}

// Push adds the local store to the remote's, and takes in what is chosen of that.
// After a *data.ConflictError, the push is whole none the less.
func (r *Remote) Push(ctx context.Context, store *data.Writer, choice Choice) error {
	if len(store.Repos()) == 0 {
		return fmt.Errorf("the store in %s is empty, so there is nothing to push; run `almanac harvest` first",
			r.ws.Flags.Store)
	}
	address, err := r.pushAddress(ctx)
	if err != nil {
		return err
	}
	allowed := allowanceFor(ctx, r.ws, store.Store, address, choice.Repos != nil)
	if allowed.refusal != nil {
		return allowed.refusal
	}
	if allowed.note != "" && !r.hasToldOfBarred {
		r.hasToldOfBarred = true
		tellOfBarred(r.ws, allowed.note)
	}
	options := choice.options()
	options.MayHold = allowed.mayHold()
	sent, err := r.pushSettled(ctx, store, options)
	if err != nil {
		return err
	}
	switch {
	case r.hasSent: // a night pushes twice, and says so once
	case sent:
		r.hasSent = true
		r.ws.Logf("Pushed the store to %s.", r)
	default:
		r.ws.Logf("%s has the whole store already.", r)
	}
	return nil
}

// pushAddress also renews a git remote's token, as an app's that was made at the start of a night may have run out.
func (r *Remote) pushAddress(ctx context.Context) (string, error) {
	if r.bucket != nil {
		return r.bucket.String(), nil
	}
	renewed, err := r.ws.Remote(ctx)
	if err != nil {
		return "", err
	}
	r.git = renewed
	return r.git.PushURL, nil
}

// pushSettled pushes a second time if the first push, which also pulls, met pins or nights that must not stay.
func (r *Remote) pushSettled(ctx context.Context, store *data.Writer, options remote.Options) (bool, error) {
	sent, err := r.pushOnce(ctx, store, options)
	firstErr := pinConflicts(err)
	changed, err := forget.Settle(r.ws, store)
	if err == nil && changed {
		sent, err = r.pushOnce(ctx, store, options)
	}
	return sent, cmp.Or(pinConflicts(err), firstErr)
}

func (r *Remote) pushOnce(ctx context.Context, store *data.Writer, options remote.Options) (bool, error) {
	result, err := remote.Push(ctx, store, r.backend(store), options)
	r.tell(result)
	return result.Sent, err
}

func (r *Remote) backend(store *data.Writer) remote.Backend {
	if r.bucket != nil {
		return remote.Bucket{Client: r.bucket, Cache: remote.CacheOf(store), Memory: &r.memory}
	}
	return remote.GitRef{Remote: r.git, Ref: r.ws.Config.StoreRef, Cache: remote.CacheOf(store)}
}

// tell reports what a pull or a push met and got past.
func (r *Remote) tell(result remote.Result) {
	for _, damage := range result.Damage {
		r.ws.Logf("Warning: in the exchange with %s, %v. Its rows come from any copy that has them.", r, damage)
	}
	if result.Lost != nil {
		r.ws.Logf("Warning: %v. They are a gap until `almanac store merge` of a backup brings them back.", result.Lost)
	}
	if result.Restored {
		r.ws.Logf("Warning: the store had vanished from %s, which now has this machine's copy.", r)
	}
}

// pinConflicts narrows a *data.ConflictError to pinned reports, as no link names any other file. It returns nil if that
// leaves none, and any other error as it is.
func pinConflicts(err error) error {
	all, ok := errors.AsType[*data.ConflictError](err)
	if !ok {
		return err
	}
	isNoPin := func(c data.Conflict) bool { return path.Base(path.Dir(c.Name)) != "pins" }
	pins := slices.DeleteFunc(all.Conflicts, isNoPin)
	if len(pins) == 0 {
		return nil
	}
	return &data.ConflictError{Conflicts: pins}
}

// Pull is `store pull`.
func Pull(ctx context.Context, ws *workspace.Workspace) error {
	days, err := daysOfWindow(ws)
	if err != nil {
		return err
	}
	return transfer(ctx, ws, "store pull", func(other *Remote, store *data.Writer) error {
		if err := other.Pull(ctx, store, Choice{Days: days}); err != nil {
			return err
		}
		shown := shownOf(ctx, ws, store.Store)
		other.veil.Lift(ctx, store.Store, shown...)
		for _, left := range listNotPulled(store.Store, shown) {
			ws.Logf("%s", left)
		}
		return nil
	})
}

// Push is `store push`. It sends all that the store has, and --since and --until limit only what it takes in.
func Push(ctx context.Context, ws *workspace.Workspace) error {
	days, err := daysOfWindow(ws)
	if err != nil {
		return err
	}
	return transfer(ctx, ws, "store push", func(other *Remote, store *data.Writer) error {
		if days == nil {
			days = daysNotAway(store.Store)
		}
		return other.Push(ctx, store, Choice{Days: days})
	})
}

// PullAndJudge answers a question from the remote's store, of which it pulls only the days that the answer reads.
func PullAndJudge(ctx context.Context, ws *workspace.Workspace, question report.Question) (*analyze.Record, error) {
	reach, err := question.Reach(ws.Config)
	if err != nil {
		return nil, err
	}
	var record *analyze.Record
	err = transfer(ctx, ws, "store pull", func(other *Remote, store *data.Writer) (err error) {
		if err := other.Pull(ctx, store, Choice{Days: utc.Spans{reach}}); err != nil {
			return err
		}
		if len(store.Repos()) == 0 {
			return errors.New("it has no store yet")
		}
		record, err = report.Judge(ctx, ws, store.Store, question)
		return err
	})
	return record, err
}

// Forget is `store forget`. A run's traces may be on any day, and in any night or pin, so it first pulls.
// That may fail only if the store has every day.
func Forget(ctx context.Context, ws *workspace.Workspace, unwanted forget.Unwanted) error {
	ws = ws.WithNightlysRemote()
	if unwanted.HasRows() && ws.HasRemote() && hasDaysAway(ws) {
		err := transfer(ctx, ws, "store forget", func(other *Remote, store *data.Writer) error {
			return other.Pull(ctx, store, Choice{})
		})
		if err != nil {
			return err
		}
	} else if unwanted.HasRows() {
		pullIf(ctx, ws, func(*data.Store) bool { return true })
	}
	return forget.Run(ctx, ws, unwanted)
}

// hasDaysAway is false if there is no store to read.
func hasDaysAway(ws *workspace.Workspace) bool {
	store, err := ws.OpenStore()
	if err != nil {
		return false
	}
	defer store.Close()
	return store.HasDaysAway()
}

func transfer(
	ctx context.Context, ws *workspace.Workspace, command string, move func(*Remote, *data.Writer) error,
) error {
	other, err := FindRemote(ctx, ws)
	if err != nil {
		return err
	}
	other.veil = privacy.NewVeil(ws)
	store, err := ws.OpenWriter(ctx, command)
	if err != nil {
		return err
	}
	defer store.Close()
	err = move(other, store)
	other.veil.Lift(ctx, store.Store, shownOf(ctx, ws, store.Store)...)
	return err
}
