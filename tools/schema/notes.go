package schema

import (
	"cmp"
	"errors"
	"go/ast"
	"go/parser"
	"go/token"
	"path/filepath"
	"reflect"
	"regexp"
	"strconv"
	"strings"
)

// subject is a type, or one of its fields.
type subject struct {
	pkg      string
	typeName string
	field    string // "" for the type itself
}

// notes is what the source says about types: their comments, and the constants of each.
type notes struct {
	source   string
	isRead   map[string]bool // by import path
	comments map[subject]string
	values   map[subject][]any
	err      error
}

func newNotes(source string) *notes {
	return &notes{
		source:   source,
		isRead:   map[string]bool{},
		comments: map[subject]string{},
		values:   map[subject][]any{},
	}
}

// on is the comment on a type or, given its name, on a field. A constant of the configuration has it in a tag.
func (n *notes) on(t reflect.Type, field string) string {
	n.read(t.PkgPath())
	tagged, _ := t.FieldByName(field)
	return cmp.Or(tagged.Tag.Get("doc"), n.comments[subject{pkg: t.PkgPath(), typeName: t.Name(), field: field}])
}

// valuesOf lists the constants of a type of text.
func (n *notes) valuesOf(t reflect.Type) []any {
	n.read(t.PkgPath())
	return n.values[subject{pkg: t.PkgPath(), typeName: t.Name()}]
}

func (n *notes) read(pkg string) {
	folder, isOurs := strings.CutPrefix(pkg, "almanac/")
	if !isOurs || n.isRead[pkg] {
		return
	}
	n.isRead[pkg] = true
	paths, _ := filepath.Glob(filepath.Join(n.source, folder, "*.go")) // the pattern is well formed
	for _, path := range paths {
		if strings.HasSuffix(path, "_test.go") {
			continue
		}
		file, err := parser.ParseFile(token.NewFileSet(), path, nil, parser.ParseComments)
		if err != nil {
			n.err = errors.Join(n.err, err)
			continue
		}
		for _, declaration := range file.Decls {
			if general, ok := declaration.(*ast.GenDecl); ok {
				n.readDeclaration(pkg, general)
			}
		}
	}
}

func (n *notes) readDeclaration(pkg string, declaration *ast.GenDecl) {
	for _, spec := range declaration.Specs {
		switch spec := spec.(type) {
		case *ast.TypeSpec:
			n.readType(pkg, spec, cmp.Or(spec.Doc, declaration.Doc))
		case *ast.ValueSpec:
			n.readConstant(pkg, spec)
		}
	}
}

func (n *notes) readType(pkg string, spec *ast.TypeSpec, comment *ast.CommentGroup) {
	about := subject{pkg: pkg, typeName: spec.Name.Name}
	n.comments[about] = oneLine(comment)
	fields, isStruct := spec.Type.(*ast.StructType)
	if !isStruct {
		return
	}
	for _, field := range fields.Fields.List {
		for _, name := range field.Names {
			about.field = name.Name
			n.comments[about] = oneLine(cmp.Or(field.Doc, field.Comment))
		}
	}
}

func (n *notes) readConstant(pkg string, spec *ast.ValueSpec) {
	typeName, isNamed := spec.Type.(*ast.Ident)
	if !isNamed {
		return
	}
	about := subject{pkg: pkg, typeName: typeName.Name}
	for _, value := range spec.Values {
		if literal, ok := value.(*ast.BasicLit); ok && literal.Kind == token.STRING {
			text, _ := strconv.Unquote(literal.Value) // the parser has checked it
			n.values[about] = append(n.values[about], text)
		}
	}
}

// oneLine also speaks of null where the source speaks of nil.
func oneLine(comment *ast.CommentGroup) string {
	return nilWord.ReplaceAllString(strings.Join(strings.Fields(comment.Text()), " "), "null")
}

var nilWord = regexp.MustCompile(`\bnil\b`)
