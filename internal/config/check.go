package config

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"math"
	"path"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"almanac/internal/testid"

	"github.com/bmatcuk/doublestar/v4"
)

var repoPattern = regexp.MustCompile(`^(?:(?:https?|ssh|git)://[^/]+/|[\w.-]+@[\w.-]+:)?([\w-][\w.-]*/[\w.-]*?[\w-])(?:\.git)?/?$`)

// RepoName reads OWNER/NAME, or the address of a repository.
func RepoName(text string) (string, error) {
	m := repoPattern.FindStringSubmatch(strings.TrimSpace(text))
	if m == nil {
		return "", fmt.Errorf("%q is not a repository; write OWNER/NAME", text)
	}
	return m[1], nil
}

// SubFolder checks a folder of a Pages branch, and gives it without outer slashes.
func SubFolder(dir string) (string, error) {
	sub := strings.Trim(path.Clean(cmp.Or(dir, ".")), "/")
	if sub == "." || sub == "" {
		return "", nil
	}
	if !fs.ValidPath(sub) || strings.ContainsAny(sub, "\\\n\"") || slices.Contains(strings.Split(sub, "/"), ".git") {
		return "", fmt.Errorf("%q is not a folder inside the branch; write it like ci or reports/ci", dir)
	}
	return sub, nil
}

// check refuses what cannot be meant, and brings what can into one form.
func (c *Config) check() (err error) {
	if c.Repo != "" {
		if c.Repo, err = RepoName(c.Repo); err != nil {
			return fmt.Errorf("repo: %w", err)
		}
	}
	if c.Publish.Dir, err = SubFolder(c.Publish.Dir); err != nil {
		return fmt.Errorf("publish.dir: %w", err)
	}
	if url := c.Publish.URL; url != "" && !strings.HasPrefix(url, "https://") && !strings.HasPrefix(url, "http://") {
		return fmt.Errorf("publish.url %q is not an address; write it like https://acme.github.io/widgets/", url)
	}
	if ref := c.StoreRef; !strings.HasPrefix(ref, "refs/") || strings.HasPrefix(ref, "refs/heads/") || strings.HasPrefix(ref, "refs/tags/") {
		return fmt.Errorf("store_ref %q must be under refs/ and be no branch or tag, like refs/almanac/store", ref)
	}
	if c.Headroom.BandLower > c.Headroom.BandUpper {
		return fmt.Errorf("headroom.band_lower (%g) is above headroom.band_upper (%g)", c.Headroom.BandLower, c.Headroom.BandUpper)
	}
	if len(c.Verdicts.IncidentLabels) == 0 {
		return errors.New("verdicts.incident_labels needs a label, by which an incident is found again")
	}
	return cmp.Or(c.checkRanges(), c.checkWorkflows(), c.checkEntries(), c.Unique.check(), c.Route.check())
}

func (c *Config) checkRanges() (err error) {
	walk(reflect.ValueOf(c).Elem(), "", func(key string, field reflect.StructField, value reflect.Value) {
		value = reflect.Indirect(value)
		if err != nil || !value.CanInt() && !value.CanFloat() {
			return
		}
		n := value.Convert(reflect.TypeFor[float64]()).Float()
		least, _ := strconv.ParseFloat(cmp.Or(field.Tag.Get("min"), "0"), 64)
		most, _ := strconv.ParseFloat(cmp.Or(field.Tag.Get("max"), "1e6"), 64)
		fraction := strings.Contains(key, "band_")
		if fraction {
			most = 10
		}
		if math.IsNaN(n) || n < least || n > most {
			err = fmt.Errorf("%s is %g, but must be from %g to %g", key, n, least, most)
			if (most <= 1 || fraction) && n > 1 {
				err = fmt.Errorf("%w; write a percentage as a fraction, like %g", err, n/100)
			}
		}
	})
	return err
}

func (c *Config) checkWorkflows() error {
	var names []*string
	for _, list := range [][]string{c.Harvest.Workflows, c.Verdicts.Required} {
		for i := range list {
			names = append(names, &list[i])
		}
	}
	for i := range c.Verdicts.Backstops {
		names = append(names, &c.Verdicts.Backstops[i].Workflow)
	}
	for _, name := range names {
		*name = strings.TrimPrefix(*name, ".github/workflows/")
		if *name == "" || strings.ContainsAny(*name, "/*") {
			return fmt.Errorf("%q is not a workflow; give its file name, like ci.yml", *name)
		}
	}
	return nil
}

func (c *Config) checkEntries() error {
	for i, b := range c.Headroom.Bundles {
		if b.Artifact == "" || b.Job == "" {
			return fmt.Errorf("[[headroom.bundle]] number %d needs artifact and job", i+1)
		}
	}
	listed := map[testid.ID]bool{}
	for i, entry := range c.Flakes.Allowlist {
		if entry.Test == "" || Midnight(entry.Added) == 0 {
			return fmt.Errorf("[[flakes.allowlist]] number %d needs test and added", i+1)
		}
		if listed[entry.Test] {
			return fmt.Errorf("flakes.allowlist has %q twice; keep one entry", entry.Test)
		}
		listed[entry.Test] = true
	}
	for i, b := range c.Budgets {
		if b.Job == "" || reflect.DeepEqual(b, Budget{Job: b.Job, Workflow: b.Workflow, Artifacts: b.Artifacts}) {
			return fmt.Errorf(`[[budget]] number %d needs job and a limit, such as p90 = "15m"`, i+1)
		}
	}
	return nil
}

func (u *Unique) check() error {
	if len(u.Allow) > u.Ceiling {
		return fmt.Errorf("unique.allow has %d entries, above unique.ceiling of %d; remove an overlap", len(u.Allow), u.Ceiling)
	}
	for i, entry := range u.Allow {
		if len(entry.Jobs) != 2 || (len(entry.Files) == 0) == (entry.Marker == "") || entry.Reason == "" || entry.Issue == 0 {
			return fmt.Errorf("[[unique.allow]] number %d needs two jobs, either files or marker, a reason and an issue", i+1)
		}
		if slices.ContainsFunc(entry.Files, func(g Glob) bool { return testid.ID(g).HasGroup() }) {
			return fmt.Errorf("[[unique.allow]] number %d names a single test; its scope must be whole files or a marker", i+1)
		}
	}
	return nil
}

func (r *Route) check() error {
	globs, used := slices.Concat(r.MustMatch, r.Full), slices.Clone(r.Additive)
	for _, group := range r.Groups {
		globs = append(globs, group...)
	}
	for _, groups := range r.Jobs {
		used = append(used, groups...)
	}
	for _, glob := range globs {
		if !doublestar.ValidatePattern(glob) || strings.HasPrefix(glob, "!") {
			return fmt.Errorf("route: %q is not a path glob; there is no negation", glob)
		}
	}
	for _, name := range used {
		if _, known := r.Groups[name]; !known {
			return fmt.Errorf("route names the group %q, which route.groups does not have", name)
		}
	}
	return nil
}
