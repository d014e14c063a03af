// Package tools tests almanac with other programs: the site in Chromium, the store in DuckDB and SeaweedFS, the
// workflows in actionlint and act, the action's scripts in shellcheck, and the manual's Python.
// Each must be on the PATH.
package tools

import (
	"fmt"
	"log"
	"os"
	"os/exec"
	"testing"

	"almanac/cmd/almanac/internal/cmdtest"
)

// scratch is a folder that lasts as long as the tests. The almanac on the PATH is in it.
var scratch string

// TestMain builds almanac from its own module, and puts it first on the PATH.
func TestMain(m *testing.M) {
	dir, err := os.MkdirTemp("", "almanac-tools-")
	if err != nil {
		log.Fatal(err)
	}
	scratch = dir
	err = install(dir)
	if err == nil {
		m.Run()
	}
	_ = os.RemoveAll(dir)
	if err != nil {
		log.Fatal(err)
	}
}

func install(dir string) error {
	build := exec.Command("go", "build", "-o", dir, "./cmd/almanac")
	build.Dir = cmdtest.Project(".")
	if out, err := build.CombinedOutput(); err != nil {
		return fmt.Errorf("build almanac: %w\n%s", err, out)
	}
	return os.Setenv("PATH", dir+string(os.PathListSeparator)+os.Getenv("PATH"))
}
