package config

import (
	"cmp"
	"fmt"
	"io/fs"
	"math"
	"path"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// check refuses what cannot be meant, and brings what can be written in several ways into one form.
func (c *Config) check() error {
	checks := []func() error{
		c.checkRepo,
		c.checkOrg,
		c.Publish.check,
		c.checkStoreRef,
		c.Headroom.check,
		c.Verdicts.check,
		c.checkRanges,
		c.checkWorkflows,
		c.Flakes.check,
		c.Failures.check,
		c.Cost.check,
		c.checkBudgets,
		c.Unique.check,
		c.Route.check,
	}
	for _, check := range checks {
		if err := check(); err != nil {
			return err
		}
	}
	return nil
}

// repoPattern has one group, which is OWNER/NAME.
var repoPattern = regexp.MustCompile(`^` +
	`(?:(?:https?|ssh|git)://[^/]+/|[\w.-]+@[\w.-]+:)?` + // "https://HOST/" or "USER@HOST:"
	`([\w-][\w.-]*/[\w.-]*?[\w-])` +
	`(?:\.git)?/?$`)

// RepoName reads OWNER/NAME, or the address of a repository.
func RepoName(text string) (string, error) {
	match := repoPattern.FindStringSubmatch(strings.TrimSpace(text))
	if match == nil {
		return "", fmt.Errorf("%q is not a repository; write OWNER/NAME", text)
	}
	return match[1], nil
}

func (c *Config) checkRepo() error {
	if c.Repo == "" {
		return nil
	}
	name, err := RepoName(c.Repo)
	if err != nil {
		return fmt.Errorf("repo: %w", err)
	}
	c.Repo = name
	return nil
}

// SubFolder checks a folder of a Pages branch, and gives it without outer slashes. The root is "".
func SubFolder(dir string) (string, error) {
	sub := strings.Trim(path.Clean(dir), "/")
	if sub == "." || sub == "" {
		return "", nil
	}
	insideGit := slices.Contains(strings.Split(sub, "/"), ".git")
	if !fs.ValidPath(sub) || strings.ContainsAny(sub, "\\\n\"") || insideGit {
		return "", fmt.Errorf("%q is not a folder inside the branch; write it like ci or reports/ci", dir)
	}
	return sub, nil
}

func (p *Publish) check() error {
	dir, err := SubFolder(p.Dir)
	if err != nil {
		return fmt.Errorf("publish.dir: %w", err)
	}
	p.Dir = dir
	isAddress := strings.HasPrefix(p.URL, "https://") || strings.HasPrefix(p.URL, "http://")
	if p.URL != "" && !isAddress {
		return fmt.Errorf("publish.url %q is not an address; write it like https://acme.github.io/widgets/", p.URL)
	}
	return nil
}

func (c *Config) checkStoreRef() error {
	ref := c.StoreRef
	isBranchOrTag := strings.HasPrefix(ref, "refs/heads/") || strings.HasPrefix(ref, "refs/tags/")
	if !strings.HasPrefix(ref, "refs/") || isBranchOrTag {
		return fmt.Errorf("store_ref %q must be under refs/ and be no branch or tag, like refs/almanac/store", ref)
	}
	return nil
}

func (c *Config) checkRanges() error {
	for _, key := range keysOf(c) {
		if err := key.checkRange(); err != nil {
			return err
		}
	}
	return nil
}

// checkRange holds a number to its min and max tags. Any other kind of value passes.
func (k key) checkRange() error {
	value := reflect.Indirect(k.value)
	if !value.CanInt() && !value.CanFloat() {
		return nil
	}
	number := value.Convert(reflect.TypeFor[float64]()).Float()
	least, _ := strconv.ParseFloat(cmp.Or(k.tags.Get("min"), "0"), 64) // the tags are well formed
	most, _ := strconv.ParseFloat(cmp.Or(k.tags.Get("max"), "1e6"), 64)
	if !math.IsNaN(number) && least <= number && number <= most {
		return nil
	}
	err := fmt.Errorf("%s is %g, but must be from %g to %g", k.path, number, least, most)
	isShare := most <= 1 || k.tags.Get("unit") == "share"
	if isShare && number > 1 {
		return fmt.Errorf("%w; write a percentage as a fraction, like %g", err, number/100)
	}
	return err
}

// checkWorkflows makes each workflow's name a bare file name.
func (c *Config) checkWorkflows() error {
	var names []*string
	for i := range c.Harvest.Workflows {
		names = append(names, &c.Harvest.Workflows[i])
	}
	for i := range c.Verdicts.Required {
		names = append(names, &c.Verdicts.Required[i])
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
