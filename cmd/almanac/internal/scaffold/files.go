package scaffold

import (
	"bytes"
	"cmp"
	"embed"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"text/template"

	"almanac/cmd/almanac/internal/workflows"
	"almanac/internal/collect"
	"almanac/internal/config"
)

//go:embed templates
var sources embed.FS

// The workflows use braces for their own expressions. A JSON string or list is also one in TOML and in YAML.
var templates = template.Must(template.New("").Delims("<<", ">>").Funcs(template.FuncMap{
	"quote": func(value any) (string, error) {
		text, err := json.Marshal(value)
		return strings.ReplaceAll(string(text), `","`, `", "`), err
	},
}).ParseFS(sources, "templates/*"))

// The ways to get the site onto Pages.
const (
	Deploy = "deploy" // the official deployment, which replaces the whole site
	Branch = "branch" // a folder of a Pages branch
	None   = "none"
)

// LocalAction is where the workflows look for almanac if its own repository is not known.
const LocalAction = "./.github/actions/almanac"

// Options is what the user asked for.
type Options struct {
	Action                   string // what a workflow step uses to get almanac
	Pages                    string // "": whatever is safe
	EachRun, Verdicts, Sweep bool
}

// Plan is the files to write, and what the user has to do next.
type Plan struct {
	Options
	*Survey
	URL       string
	Files     map[string][]byte
	NextSteps []string
}

// Make plans the files.
func Make(s *Survey, o Options) (*Plan, error) {
	p := &Plan{Options: o, Survey: s, Files: map[string][]byte{}}
	p.choosePages()
	if (o.EachRun || o.Verdicts) && len(p.Names(false)) == 0 || (o.Verdicts || o.Sweep) && len(p.Required()) == 0 {
		return nil, errors.New("no recent run shows which workflows to follow; run init without these options, or after a pull request has run CI")
	}
	wanted := map[string]bool{config.FileName: true, "almanac.yml": true, "almanac-harvest.yml": o.EachRun, "almanac-verdict.yml": o.Verdicts, "almanac-sweep.yml": o.Sweep}
	for name, yes := range wanted {
		if !yes {
			continue
		}
		var text bytes.Buffer
		if err := templates.ExecuteTemplate(&text, name, p); err != nil {
			return nil, err
		}
		if name != config.FileName {
			name = workflows.Folder + "/" + name
		}
		p.Files[name] = text.Bytes()
	}
	if o.Action == LocalAction {
		p.NextSteps = append(p.NextSteps, "Put almanac's source at "+LocalAction+", for example with `git submodule add`. Or edit the workflows to use your copy of it on GitHub, as OWNER/REPO@REF.")
	}
	p.NextSteps = append(p.NextSteps, "Commit the new files, and start the almanac workflow once from the Actions tab.")
	return p, nil
}

func (p *Plan) choosePages() {
	advise := func(text string) { p.NextSteps = append(p.NextSteps, text) }
	switch {
	case p.Pages != "":
	case !p.Repo.Public():
		p.Pages = None
		advise("The repository is private, and a Pages site is usually public, so each night's site is only kept as a workflow artifact. To publish it all the same, see docs/nightly.md.")
	case p.PagesBranch != "":
		p.Pages = Branch
		advise("The repository has a Pages site on " + p.PagesBranch + ". The report goes into its folder ci/, and the rest stays as it is.")
	case p.Repo.HasPages:
		p.Pages = None
		advise("The repository has a Pages site, which a deployment would replace, so each night's site is only kept as a workflow artifact. " +
			"If that site is empty, run init again with --pages deploy; to share it, see docs/nightly.md.")
	default:
		p.Pages = Deploy
		advise("Under Settings, Pages, set the source to GitHub Actions.")
	}
	if p.Pages != None && !p.Repo.Public() {
		advise("Publishing is refused until " + config.FileName + " has make_private_data_public = true.")
	}
	owner, name, _ := strings.Cut(p.Repo.FullName, "/")
	if p.URL = p.PagesURL; p.URL == "" && strings.HasPrefix(p.Repo.HTMLURL, "https://github.com/") && !strings.HasSuffix(name, ".github.io") {
		p.URL = "https://" + strings.ToLower(owner) + ".github.io/" + name + "/"
	}
	if p.PagesBranch = cmp.Or(p.PagesBranch, "gh-pages"); p.Pages == Branch && p.URL != "" {
		p.URL = strings.TrimSuffix(p.URL, "/") + "/ci/"
	}
}

// Globs lists the artifacts to harvest, or nothing if the default finds them all.
func (p *Plan) Globs() []string {
	if !slices.ContainsFunc(p.Artifacts, func(a *Artifact) bool { return a.Useful && !config.Suggestive(a.sample.Name) }) {
		return nil
	}
	return p.Found()
}

// Found lists the artifacts that hold reports or bundles.
func (p *Plan) Found() []string {
	var globs []string
	for _, a := range p.Artifacts {
		if a.Useful {
			globs = append(globs, a.Glob)
		}
	}
	return globs
}

// Required lists the files of the workflows that run on pull requests.
func (p *Plan) Required() []string {
	var files []string
	for _, w := range p.Workflows {
		if w.Events["pull_request"] > 0 {
			files = append(files, w.File)
		}
	}
	return files
}

// Names lists the names of all workflows, or of the required ones.
func (p *Plan) Names(required bool) []string {
	var names []string
	for _, w := range p.Workflows {
		if !required || w.Events["pull_request"] > 0 {
			names = append(names, w.Name)
		}
	}
	return names
}

// Write creates the files under root. It overwrites nothing, and returns those that were there already.
func (p *Plan) Write(root string) (written, kept []string, err error) {
	for _, name := range collect.SortedKeys(p.Files) {
		path := filepath.Join(root, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			return written, kept, err
		}
		f, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o644)
		if errors.Is(err, fs.ErrExist) {
			kept = append(kept, name)
			continue
		}
		if err == nil {
			_, err = f.Write(p.Files[name])
			err = errors.Join(err, f.Close())
		}
		if err != nil {
			return written, kept, fmt.Errorf("write %s: %w", name, err)
		}
		written = append(written, name)
	}
	return written, kept, nil
}
