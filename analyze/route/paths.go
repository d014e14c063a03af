package route

import (
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"almanac/internal/collect"
	"almanac/internal/config"
)

// buildFiles are the files, in any folder, that decide how code is built and tested, or what it depends on.
var buildFiles = []string{
	// almanac, git, and the tools that pick other tools
	config.FileName, ".gitmodules", ".gitattributes", ".tool-versions", "{,.}mise.toml", "*.nix",
	".{python,node,ruby,java,go,swift}-version",
	// Locks
	"*.{lock,lockb,locked,lockfile}", "*{-,.}lock.{json,yaml,yml,toml,hcl,txt}", "*shrinkwrap.{json,yaml}",
	"pylock{,.*}.toml", "Package.resolved", "Cartfile.resolved", "*.freeze",
	// Build tools
	"{GNUm,M,m}akefile{,.am,.in}", "*.mk", "{J,j}ustfile", "Taskfile.{yml,yaml}", "configure{,.ac}",
	"CMakeLists.txt", "CMakePresets.json", "*.cmake", "meson.{build,options}", "meson_options.txt",
	"conanfile.{py,txt}", "vcpkg{,-configuration}.json", "build.zig{,.zon}",
	"{MODULE,BUILD,WORKSPACE}.bazel", "WORKSPACE", "BUILD", "BUCK", "*.bzl", ".bazel{rc,version}",
	"{Docker,Container}file{,.*}", "{docker-,}compose{,.*}.{yml,yaml}",
	// Go
	"go.{mod,sum,work,work.sum}", "vendor/modules.txt",
	// Rust
	"Cargo.toml", "Cross.toml", "build.rs", "rust-toolchain*", ".cargo/**", "nextest.toml",
	// JavaScript
	"package.json", "pnpm-workspace.yaml", ".{npm,nvm,yarn}rc{,.yml}", "{ts,js}config{,.*}.json", "deno.json{,c}",
	"bunfig.toml", "{turbo,nx,lerna,angular}.json", ".{babel,mocha,swc}rc{,.*}", "karma.conf.*",
	"{jest,vitest,vite,playwright,cypress,webpack,rollup,babel}{,.*}.{config,setup,workspace}.*",
	// Python
	"pyproject.toml", "setup.{py,cfg}", "MANIFEST.in", "Pipfile", "{uv,pixi,hatch,poetry}.toml",
	"*{requirements,constraints}*.{txt,in}", "requirements/**/*.{txt,in}", "environment.{yml,yaml}",
	"conftest.py", "{,.}pytest.{ini,toml}", "tox.{ini,toml}", "noxfile.py", ".coveragerc", ".stestr.conf",
	// Ruby and PHP
	"Gemfile", "*.gemspec", "Rakefile", ".rspec", "{spec,rails,test}_helper.rb",
	"composer.json", "phpunit{,.dist}.xml{,.dist}",
	// The JVM
	"pom.xml", ".mvn/**", "{mvnw,gradlew}{,.*}", "*.gradle{,.kts}", "gradle.properties", "gradle/wrapper/**",
	"*.versions.toml", "buildSrc/**", "*.sbt", "project/build.properties", "junit-platform.properties", "testng.xml",
	"deps.edn", "project.clj",
	// .NET
	"*.{cs,fs,vb,vcx}proj", "*.{sln,slnx,runsettings}", "Directory.*.{props,targets}", "global.json",
	"{nuget,NuGet}.{config,Config}", "packages.config",
	// Other languages
	"Package.swift", "Podfile", "pubspec.yaml", "mix.exs", "rebar.config", "*.cabal", "cabal.project", "stack.yaml",
	"{Project,Manifest}.toml", "dune-project",
}

// alwaysFull are the globs of the paths that need every job, whatever the configuration says.
var alwaysFull = append(collect.Map(buildFiles, inAnyFolder), ".github/**")

func inAnyFolder(glob string) string { return "**/" + glob }

// forcesFull reports whether a change to path needs every job.
func forcesFull(path string, routing *config.Route) bool {
	return matchesAny(alwaysFull, path) || matchesAny(routing.Full, path)
}

// leadsTo reports whether path is one of the files, or a link on the way to one.
func leadsTo(path string, files []string) bool {
	return slices.ContainsFunc(
		files,
		func(file string) bool { return file == path || strings.HasPrefix(file, path+"/") },
	)
}

// lacksGroup reports whether path must be in a group, and is in none.
// An additive group does not count: it adds jobs to a path that another group routes.
func lacksGroup(path string, routing *config.Route) bool {
	for group, globs := range routing.Groups {
		if !slices.Contains(routing.Additive, group) && matchesAny(globs, path) {
			return false
		}
	}
	return matchesAny(routing.MustMatch, path)
}

func matchesAny(globs []string, path string) bool {
	return slices.ContainsFunc(globs, func(glob string) bool { return matches(glob, path) })
}

// matches takes a glob that was checked when the configuration was loaded.
func matches(glob, path string) bool {
	return doublestar.MatchUnvalidated(glob, path)
}
