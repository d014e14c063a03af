package owners

import (
	"path"
	"path/filepath"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"almanac/internal/clean"
	"almanac/internal/testid"
)

// findCrates maps the name of each Rust package among the tracked files to its folder.
func findCrates(root string, tracked []string) map[string]string {
	folders := map[string]string{}
	for _, file := range tracked {
		if path.Base(file) != "Cargo.toml" {
			continue
		}
		var manifest struct {
			Package struct{ Name string }
		}
		text, err := clean.ReadFile(filepath.Join(root, file))
		if err == nil && toml.Unmarshal(text, &manifest) == nil && manifest.Package.Name != "" {
			folders[manifest.Package.Name] = path.Dir(file)
		}
	}
	return folders
}

// binaryFolders has, for each kind of binary that nextest names in an id, where Cargo looks for its source.
var binaryFolders = map[string]string{"bin": "src/bin", "bench": "benches", "example": "examples"}

// fileInCrate finds the file of a test of nextest's, whose report names none. After the package, its id has the
// binary, unless that is the library, and then the modules. It is empty for any other test.
func (o *Owners) fileInCrate(test testid.ID) string {
	parts := test.Parts()
	folder, isCrate := o.crates[parts[0]]
	if !isCrate || len(parts) < 2 {
		return ""
	}
	modules := parts[1 : len(parts)-1]
	var stems []string // paths without an ending, the deepest first
	for depth := len(modules); depth > 0; depth-- {
		below := path.Join(modules[1:depth]...)
		if kind, binary, found := strings.Cut(modules[0], "/"); found {
			stems = append(stems, path.Join(binaryFolders[kind], binary, below), path.Join("src", below))
		} else {
			stems = append(stems, path.Join("tests", modules[0], below), path.Join("src", modules[0], below))
		}
	}
	for _, stem := range append(stems, "src/lib", "src") {
		for _, ending := range []string{".rs", "/mod.rs", "/main.rs"} {
			if file := o.files[path.Join(folder, stem+ending)]; file != "" {
				return file
			}
		}
	}
	return ""
}
