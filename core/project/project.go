// Package project guesses, from the files at the top of a folder, how its project is tested and
// set up. It only reads, and what it offers is fixed text, never a file's own.
package project

import (
	"cmp"
	"encoding/json"
	"io/fs"
	"regexp"
	"slices"
	"strings"
)

// Offer is a likely check and setup. Either may be empty.
type Offer struct {
	Check string `json:"check,omitempty"`
	Setup string `json:"setup,omitempty"`
}

// Guess takes the first kind of project that has each. A Makefile's test comes first, as it tends to wrap the others.
func Guess(folder fs.FS) (offer Offer) {
	f := files{folder}
	for _, kind := range []func(files) Offer{withMake, withNode, withPython, withMarker} {
		found := kind(f)
		offer = Offer{cmp.Or(offer.Check, found.Check), cmp.Or(offer.Setup, found.Setup)}
	}
	return offer
}

type files struct{ fs.FS }

func (f files) has(names ...string) bool {
	return slices.ContainsFunc(names, func(name string) bool {
		_, err := fs.Stat(f.FS, name)
		return err == nil
	})
}

// read passes over a pipe, which would never end, and over what is too large to be written by hand.
func (f files) read(name string) string {
	if info, err := fs.Stat(f.FS, name); err != nil || !info.Mode().IsRegular() || info.Size() > 1<<20 {
		return ""
	}
	data, _ := fs.ReadFile(f.FS, name)
	return strings.TrimPrefix(string(data), "\ufeff")
}

func withMake(f files) Offer {
	for _, runner := range [][2]string{{"GNUmakefile", "make"}, {"Makefile", "make"}, {"makefile", "make"}, {"justfile", "just"}, {"Justfile", "just"}} {
		text := f.read(runner[0])
		for _, target := range []string{"test", "check"} {
			if regexp.MustCompile(`(?m)^` + target + ` *::?([^:=]|$)`).MatchString(text) {
				return Offer{Check: runner[1] + " " + target}
			}
		}
	}
	return Offer{}
}

func withNode(f files) Offer {
	var manifest struct{ Scripts map[string]any }
	if json.Unmarshal([]byte(f.read("package.json")), &manifest) != nil {
		return Offer{}
	}
	tool, setup := "npm", "npm install --no-package-lock"
	switch {
	case f.has("pnpm-lock.yaml"):
		tool, setup = "pnpm", "pnpm install --frozen-lockfile"
	case f.has("yarn.lock") && f.has(".yarnrc.yml"):
		tool, setup = "yarn", "yarn install --immutable"
	case f.has("yarn.lock"):
		tool, setup = "yarn", "yarn install --frozen-lockfile"
	case f.has("bun.lock", "bun.lockb"):
		tool, setup = "bun run", "bun install --frozen-lockfile"
	case f.has("package-lock.json", "npm-shrinkwrap.json"):
		setup = "npm ci"
	}
	if script, _ := manifest.Scripts["test"].(string); script == "" || strings.Contains(script, "no test specified") { // what npm init writes
		return Offer{Setup: setup}
	}
	return Offer{tool + " test", setup}
}

func withPython(f files) (offer Offer) {
	prefix := "python3 -m "
	switch {
	case f.has("uv.lock"):
		prefix, offer.Setup = "uv run ", "uv sync --locked"
	case f.has("poetry.lock"):
		prefix, offer.Setup = "poetry run ", "poetry install"
	case f.has(".venv/bin/python"):
		prefix = ".venv/bin/python -m "
	}
	declared := f.read("pyproject.toml") + f.read("setup.cfg") + f.read("tox.ini") + f.read("requirements.txt") + f.read("requirements-dev.txt")
	if f.has("pytest.ini", "conftest.py", "tests/conftest.py") || strings.Contains(declared, "pytest") {
		offer.Check = prefix + "pytest"
	}
	return offer
}

func withMarker(f files) Offer {
	for _, kind := range []struct {
		file string
		Offer
	}{
		{"go.mod", Offer{"go test ./...", "go mod download"}},
		{"Cargo.toml", Offer{"cargo test", "cargo fetch"}},
		{"gradlew", Offer{Check: "./gradlew test"}},
		{"mvnw", Offer{Check: "./mvnw test"}},
		{"pom.xml", Offer{Check: "mvn test"}},
		{"mix.exs", Offer{"mix test", "mix deps.get"}},
		{"Package.swift", Offer{Check: "swift test"}},
		{".rspec", Offer{"bundle exec rspec", "bundle install"}},
		{"Gemfile", Offer{Setup: "bundle install"}},
	} {
		if f.has(kind.file) {
			return kind.Offer
		}
	}
	return Offer{}
}
