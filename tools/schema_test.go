package tools

import (
	"encoding/json"
	"flag"
	"os"
	"testing"

	"github.com/google/jsonschema-go/jsonschema"

	"almanac/analyze"
	"almanac/analyze/org"
	"almanac/cmd/almanac/internal/cmdtest"
	"almanac/cmd/almanac/tools/schema"
)

var writeSchemas = flag.Bool("write-schemas", false, "write the JSON Schemas in docs anew")

const (
	repoSchema = "docs/report.schema.json"
	orgSchema  = "docs/org-report.schema.json"
)

func TestTheSchemasFollowTheTypes(t *testing.T) {
	ofRepo, err := schema.Of[analyze.Record]("report.json of a repository", cmdtest.Project("."))
	cmdtest.Must(t, err)
	ofOrg, err := schema.Of[org.Record]("report.json of an organisation", cmdtest.Project("."))
	cmdtest.Must(t, err)
	for path, described := range map[string]*jsonschema.Schema{repoSchema: ofRepo, orgSchema: ofOrg} {
		text, err := json.MarshalIndent(described, "", " ")
		cmdtest.Must(t, err)
		text = append(text, '\n')
		if *writeSchemas {
			cmdtest.Must(t, os.WriteFile(cmdtest.Project(path), text, 0o644))
		}
		if cmdtest.ReadProject(t, path) != string(text) {
			t.Errorf("%s is out of date; run `make schemas`", path)
		}
	}
}

// strictSchema reads a schema, and has it refuse the keys that it does not describe.
func strictSchema(t *testing.T, path string) *jsonschema.Resolved {
	var root jsonschema.Schema
	cmdtest.Must(t, json.Unmarshal([]byte(cmdtest.ReadProject(t, path)), &root))
	root.AdditionalProperties = &jsonschema.Schema{Not: &jsonschema.Schema{}}
	for _, definition := range root.Defs {
		definition.AdditionalProperties = &jsonschema.Schema{Not: &jsonschema.Schema{}}
	}
	resolved, err := root.Resolve(nil)
	cmdtest.Must(t, err)
	return resolved
}

func TestRecordsFitTheirSchemas(t *testing.T) {
	m := cmdtest.NewMachine(t, cmdtest.Serve(t, cmdtest.NewWorld()))
	m.Almanac("demo")
	const report = "report --format json --config .almanac/demo/almanac.toml --store .almanac/demo/store "
	cases := []struct{ flags, schema string }{
		{flags: "", schema: repoSchema},
		{flags: "--since 7d --baseline 14d..7d --set flakes.target=0.9 --event push", schema: repoSchema},
		{flags: "--since 2001-01-01 --until 2001-01-02", schema: repoSchema},
		{flags: "--org synthetic", schema: orgSchema},
	}
	for _, c := range cases {
		var record any
		cmdtest.Must(t, json.Unmarshal([]byte(m.Almanac(report+c.flags)), &record))
		if err := strictSchema(t, c.schema).Validate(record); err != nil {
			t.Errorf("with %q: %v", c.flags, err)
		}
	}
}
