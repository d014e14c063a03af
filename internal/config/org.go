package config

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"almanac/internal/collect"
)

// Repos chooses among an organisation's repositories, by their names without the owner.
type Repos struct {
	Include Globs `toml:"include"` // empty for all
	Exclude Globs `toml:"exclude"`
}

// Selects reports whether a repository, given as NAME or OWNER/NAME, is chosen. As on GitHub, case does not matter.
func (r Repos) Selects(repo string) bool {
	name := shortName(repo)
	return (len(r.Include) == 0 || r.Include.Match(name)) && !r.Exclude.Match(name)
}

// shortName is a repository's name without its owner, in lower case.
func shortName(repo string) string {
	return strings.ToLower(repo[strings.LastIndex(repo, "/")+1:])
}

// IsOwnedBy reports whether a repository, given as OWNER/NAME, belongs to an organisation or a user.
func IsOwnedBy(repo, owner string) bool {
	itsOwner, _, _ := strings.Cut(repo, "/")
	return strings.EqualFold(itsOwner, owner)
}

// Override has the keys that one repository of an organisation can have its own values of.
// It only gives the decoder their names and types: Config.For has the values.
type Override struct {
	Harvest Harvest  `toml:"harvest"`
	Notify  Notify   `toml:"notify"`
	Publish Consents `toml:"publish"`
	Constants
}

// For is the configuration of one repository, given as OWNER/NAME. The caller may change its plain fields.
func (c *Config) For(repo string) *Config {
	own := *c
	isOfAnother := c.Org != "" && !IsOwnedBy(repo, c.Org)
	if overridden := c.Overridden[shortName(repo)]; overridden != nil && !isOfAnother {
		own = *overridden
	}
	return &own
}

// ForRenamed is For, but falls back on the override of a former name. That can withhold a consent, and cannot give one,
// as a consent is given by name.
func (c *Config) ForRenamed(repo, former string) *Config {
	if c.Overridden[shortName(repo)] != nil {
		return c.For(repo)
	}
	own := c.For(former)
	own.Publish.MakePrivateDataPublic = own.Publish.MakePrivateDataPublic && c.Publish.MakePrivateDataPublic
	own.Publish.MakePrivateLogsPublic = own.Publish.MakePrivateLogsPublic && c.Publish.MakePrivateLogsPublic
	return own
}

// orgPattern has one group, which is the name.
var orgPattern = regexp.MustCompile(`^(?:https?://[^/]+/(?:orgs/)?|@)?([\w-]+)/?$`)

// OrgName reads the name or the address of an organisation or a user.
func OrgName(text string) (string, error) {
	match := orgPattern.FindStringSubmatch(strings.TrimSpace(text))
	if match == nil {
		return "", fmt.Errorf("%q is not an organisation or a user; write its name alone, like acme", text)
	}
	return match[1], nil
}

// repoGlobPattern has the characters that GitHub allows in a repository's name, and the two wildcards.
var repoGlobPattern = regexp.MustCompile(`^[\w.*?-]+$`)

func (c *Config) checkOrg() error {
	if c.Org != "" {
		if c.Repo != "" {
			return errors.New("repo and org are both set; keep one of them")
		}
		name, err := OrgName(c.Org)
		if err != nil {
			return fmt.Errorf("org: %w", err)
		}
		c.Org = name
	}
	for _, globs := range []Globs{c.Repos.Include, c.Repos.Exclude} {
		for i, glob := range globs {
			name, err := c.nameWithinOrg(string(glob))
			if err != nil {
				return fmt.Errorf("repos: %w", err)
			}
			if !repoGlobPattern.MatchString(name) {
				return fmt.Errorf("repos: no repository's name can match %q; write one name or glob in each pair of "+
					`quotes, like ["api", "svc-*"], and put those to leave out under exclude`, glob)
			}
			globs[i] = Glob(name)
		}
	}
	return nil
}

// nameWithinOrg takes NAME or OWNER/NAME. An exclusion that matched nothing by its form would publish too much.
func (c *Config) nameWithinOrg(text string) (string, error) {
	text = strings.TrimSuffix(strings.TrimSpace(text), ".git") // no name on GitHub ends so
	owner, name, hasOwner := strings.Cut(text, "/")
	isOfAnother := hasOwner && c.Org != "" && !strings.EqualFold(owner, c.Org)
	if isOfAnother || strings.Contains(name, "/") || shortName(text) == "" {
		return "", fmt.Errorf("%q is not a repository of the organisation; write its name alone, like api", text)
	}
	return shortName(text), nil
}

// resolveOverrides lays each override over the rest of the file. A list replaces the shared one.
func (c *Config) resolveOverrides(text []byte) error {
	if len(c.Overrides) == 0 {
		return nil
	}
	shared, overrides, err := splitOverrides(text)
	if err != nil {
		return err
	}
	c.Overridden = map[string]*Config{}
	for _, key := range collect.SortedKeys(overrides) {
		name, err := c.nameWithinOrg(key)
		switch {
		case err != nil:
			return fmt.Errorf("override: %w", err)
		case strings.ContainsAny(name, "*?"):
			return fmt.Errorf("override.%q: an override names one repository, and takes no glob", key)
		case c.Overridden[name] != nil:
			return fmt.Errorf("override: %s has two, which are spelt differently; join them", name)
		}
		c.Overridden[name], err = layered(shared, overrides[key])
		if err != nil {
			return fmt.Errorf("override.%s: %w", key, err)
		}
	}
	return nil
}

// layered reads each text over the defaults and those before it.
func layered(texts ...[]byte) (*Config, error) {
	c := Default()
	for _, text := range texts {
		if _, err := c.decode(text); err != nil {
			return nil, err
		}
	}
	return c, c.check()
}

// splitOverrides writes a configuration again as several: one without the overrides, and one of each of them.
func splitOverrides(text []byte) (shared []byte, overrides map[string][]byte, err error) {
	var document map[string]any
	if err := toml.Unmarshal(text, &document); err != nil {
		return nil, nil, err
	}
	overrides = map[string][]byte{}
	for key, value := range document {
		tables, isTable := value.(map[string]any)
		if !isTable || !strings.EqualFold(key, overrideTable) {
			continue
		}
		delete(document, key)
		for name, table := range tables {
			if overrides[name], err = toml.Marshal(table); err != nil {
				return nil, nil, err
			}
		}
	}
	shared, err = toml.Marshal(document)
	return shared, overrides, err
}

const overrideTable = "override"

// orgKeyHint is for the keys that people guess when they set up an organisation. It is "" for any other.
func orgKeyHint(path []string) string {
	switch first := strings.ToLower(path[0]); {
	case slices.Contains([]string{"organisation", "organization", "owner"}, first):
		return "; did you mean org?"
	case first == "overrides" || first == "repos" && len(path) > 2:
		return "; one repository's own values go in a table like [override.api.flakes]"
	}
	return ""
}

// overrideHint is keyHint for a key of the form override.NAME.KEY.
func overrideHint(path []string) string {
	key := strings.Join(path[2:], ".")
	if slices.Contains(Keys(), key) {
		return "; " + key + " is the same for all repositories"
	}
	if len(path) > 3 && slices.Contains(Keys(), path[3]) {
		return `; a name with a dot needs quotes, like [override."acme.io".flakes]`
	}
	return keyHint(key)
}
