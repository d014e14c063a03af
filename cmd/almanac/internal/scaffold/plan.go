package scaffold

import (
	"bytes"
	"embed"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"
	"text/template"

	"almanac/cmd/almanac/internal/workflows"
	"almanac/internal/collect"
	"almanac/internal/config"
)

//go:embed templates
var templateFiles embed.FS

// The templates use << and >>, because the workflows use braces for their own expressions.
var templates = template.Must(
	template.New("").Delims("<<", ">>").Funcs(template.FuncMap{"quote": quote}).ParseFS(templateFiles, "templates/*"),
)

// quote writes a string or a list of strings as JSON, which TOML and YAML both read.
func quote(value any) (string, error) {
	text, err := json.Marshal(value)
	return strings.ReplaceAll(string(text), `","`, `", "`), err
}

// facts is what the templates are filled with.
type facts struct {
	Repo       string
	Action     string
	Publishing publishing
	Hourly     bool // the repository makes too many runs for one harvest a night
	// Artifacts has a glob for each family that is worth reading. They need listing only if ListArtifacts is set,
	// because the default selection would miss some.
	Artifacts     []string
	ListArtifacts bool
	// WorkflowNames has every workflow.
	WorkflowNames []string
	// RequiredFiles and RequiredNames have those that run on pull requests.
	RequiredFiles []string
	RequiredNames []string
}

func factsOf(s *survey, action string, chosen publishing) facts {
	f := facts{Repo: s.repo.FullName, Action: action, Publishing: chosen, Hourly: s.volume.needsHourlyHarvests()}
	for _, family := range s.usefulArtifacts() {
		f.Artifacts = append(f.Artifacts, family.glob)
		if !family.readByDefault() {
			f.ListArtifacts = true
		}
	}
	for _, w := range s.workflows {
		f.WorkflowNames = append(f.WorkflowNames, w.name)
		if w.runsOnPulls() {
			f.RequiredFiles = append(f.RequiredFiles, w.file)
			f.RequiredNames = append(f.RequiredNames, w.name)
		}
	}
	return f
}

// plan is the files to write, and what the user has to do then.
type plan struct {
	// files has each file's content, by its path from the top of the checkout.
	files     map[string][]byte
	nextSteps []string
}

func makePlan(s *survey, options Options) (*plan, error) {
	chosen, advice := choosePublishing(s, options.Pages)
	known := factsOf(s, options.Action, chosen)
	if !options.canFollow(known) {
		return nil, errors.New("no recent run shows which workflows to follow; " +
			"run init without these options, or after a pull request has run CI")
	}
	p := &plan{files: map[string][]byte{}, nextSteps: advice}
	for _, file := range options.files() {
		var content bytes.Buffer
		if err := templates.ExecuteTemplate(&content, path.Base(file), known); err != nil {
			return nil, err
		}
		p.files[file] = content.Bytes()
	}
	if known.Hourly {
		p.nextSteps = append(p.nextSteps, "The workflow runs every hour, as one a night could not keep up with "+
			"this many runs. To spend fewer requests, name only some in harvest.workflows.")
	}
	if options.Action == LocalAction {
		p.nextSteps = append(
			p.nextSteps,
			"Put almanac's source at "+LocalAction+", for example with `git submodule add`. "+
				"Or edit the workflows to use your copy of it on GitHub, as OWNER/REPO@REF.",
		)
	}
	p.nextSteps = append(p.nextSteps, "Commit the new files, and start the almanac workflow once from the Actions tab.")
	return p, nil
}

// canFollow reports whether the survey found the workflows that the optional ones are to follow.
func (o Options) canFollow(known facts) bool {
	if o.EachRun && len(known.WorkflowNames) == 0 {
		return false
	}
	if (o.Verdicts || o.Sweep) && len(known.RequiredFiles) == 0 {
		return false
	}
	return true
}

// files lists the paths to write. Each has a template of the same name.
func (o Options) files() []string {
	files := []string{config.FileName, workflows.Folder + "/almanac.yml"}
	if o.EachRun {
		files = append(files, workflows.Folder+"/almanac-harvest.yml")
	}
	if o.Verdicts {
		files = append(files, workflows.Folder+"/almanac-verdict.yml")
	}
	if o.Sweep {
		files = append(files, workflows.Folder+"/almanac-sweep.yml")
	}
	return files
}

// applied is the paths of a plan that were written, and those that were there already.
type applied struct {
	written []string
	kept    []string
}

// apply creates the files under root, and overwrites none. With an error, it still says how far it came.
func (p *plan) apply(root string) (applied, error) {
	var done applied
	for _, file := range collect.SortedKeys(p.files) {
		target := filepath.Join(root, file)
		if err := os.MkdirAll(filepath.Dir(target), 0o755); err != nil {
			return done, err
		}
		err := createFile(target, p.files[file])
		switch {
		case errors.Is(err, fs.ErrExist):
			done.kept = append(done.kept, file)
		case err != nil:
			return done, fmt.Errorf("write %s: %w", file, err)
		default:
			done.written = append(done.written, file)
		}
	}
	return done, nil
}

// createFile fails with fs.ErrExist if there is such a file.
func createFile(target string, content []byte) error {
	file, err := os.OpenFile(target, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o644)
	if err != nil {
		return err
	}
	_, err = file.Write(content)
	return errors.Join(err, file.Close())
}
