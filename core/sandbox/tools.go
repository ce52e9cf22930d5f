package sandbox

import (
	"os"
	"path/filepath"
	"slices"
)

// tool is where a build tool keeps its downloads.
type tool struct {
	folder    string // in the task's cache
	variables string // that send the tool there
	user      string // the user's own, as user.first reads it
	parts     string // the folders in it that hold downloads, if not all of it
	markers   string // files that show that a project uses the tool
	// rooted tools write their cache's path into what they build, so a layer lies at the user's own path.
	rooted bool
	// inPlace tools can build from a cache that they cannot write to.
	inPlace bool
	whole   string // a pattern of the folders that never change, and are seeded as one link
	rewrite string // a pattern of the files that it changes in place, which are seeded as copies
}

const (
	goSettings = "$config/go/env"
	python     = "pyproject.toml requirements.txt setup.py"
	java       = "pom.xml build.gradle build.gradle.kts settings.gradle settings.gradle.kts"
)

// tools lists a folder before those that usually lie in it.
var tools = []tool{
	{folder: "xdg", variables: "XDG_CACHE_HOME", user: "$cache"},
	{folder: "xdg/yarn", user: "$cache/yarn", markers: "yarn.lock", whole: `^v\d+/[^./][^/]*$`},
	{folder: "xdg/pnpm", user: "$cache/pnpm", markers: "pnpm-lock.yaml", whole: `^dlx/.`, rewrite: `^[^/]*$`},
	{folder: "xdg/pypoetry", user: "$cache/pypoetry", parts: "artifacts cache", markers: "poetry.lock", rewrite: `^[0-9a-f_]`},
	{folder: "xdg/node", user: "$cache/node", markers: "package.json", whole: `^corepack/v\d+/[^/]+/[^/]+$`, rewrite: `\.json$`},
	{folder: "xdg/node-gyp", user: "$cache/node-gyp", markers: "package.json", whole: `.`},
	{folder: "xdg/Cypress", user: "$cache/Cypress", markers: "package.json", whole: `.`},
	{folder: "xdg/ms-playwright", user: "$cache/ms-playwright", markers: "package.json " + python, whole: `^[^.]`},
	{folder: "xdg/huggingface", user: "$cache/huggingface", parts: "hub", markers: python, whole: `^[^.]`},
	{folder: "xdg/composer", user: "$cache/composer", parts: "files", markers: "composer.json"},
	{folder: "xdg/deno", user: "$cache/deno", parts: "remote npm", markers: "deno.json deno.lock", whole: `^[^/]+/[^/]+/\d[^/]*$`},
	{folder: "npm", variables: "npm_config_cache NPM_CONFIG_CACHE", user: "$npm_config_cache $NPM_CONFIG_CACHE $npmrc#cache ~/.npm", parts: "_cacache _npx", markers: "package.json", whole: `^[0-9a-f]{16}$`, rewrite: `^index-`},
	{
		folder: "pnpm", variables: "pnpm_config_store_dir npm_config_store_dir", markers: "pnpm-lock.yaml", rooted: true, rewrite: `index\.db`,
		user: "$pnpm_config_store_dir $npm_config_store_dir $npmrc#store-dir $config/pnpm/rc#store-dir $PNPM_HOME/store $osdata/pnpm/store",
	},
	{folder: "yarn", variables: "YARN_GLOBAL_FOLDER", user: "$YARN_GLOBAL_FOLDER $XDG_DATA_HOME/yarn/berry ~/.yarn/berry", markers: ".yarnrc.yml", rooted: true, inPlace: true},
	{folder: "bun", variables: "BUN_INSTALL_CACHE_DIR", user: "$BUN_INSTALL_CACHE_DIR ~/.bun/install/cache", markers: "bun.lock bun.lockb", whole: `.@\d`},
	{folder: "pip", variables: "PIP_CACHE_DIR", user: "$PIP_CACHE_DIR $oscache/pip", markers: python, rewrite: `^selfcheck`},
	{folder: "uv", variables: "UV_CACHE_DIR", user: "$UV_CACHE_DIR $cache/uv", markers: python, whole: `^environments-v\d+/.`, rewrite: `^[^/]*$|/\.git`},
	{folder: "ccache", variables: "CCACHE_DIR", user: "$CCACHE_DIR $oscache/ccache"},
	{folder: "go-build", variables: "GOCACHE", user: "$GOCACHE " + goSettings + "#GOCACHE $oscache/go-build"},
	{
		folder: "go-mod", variables: "GOMODCACHE", markers: "go.mod go.work", rooted: true, inPlace: true, whole: `^[^/]*\.[^/]*/.*@v|^[^/]*@v`, rewrite: `/list$|/sumdb/`,
		user: "$GOMODCACHE " + goSettings + "#GOMODCACHE $GOPATH/pkg/mod " + goSettings + "#GOPATH/pkg/mod ~/go/pkg/mod",
	},
	{folder: "cargo", variables: "CARGO_HOME", user: "$cargo", parts: "registry git", markers: "Cargo.toml", rooted: true, inPlace: true, whole: `^(src|checkouts)/[^/]+/.`, rewrite: `^index/|^db/[^/]+/([^o]|$)`},
	{folder: "maven", user: "~/.m2/repository", markers: "pom.xml", rewrite: `\.(repositories|properties|lastUpdated)$|maven-metadata|SNAPSHOT`},
	{folder: "gradle", variables: "GRADLE_USER_HOME", user: "$gradle", parts: "caches/modules-2 wrapper jdks", markers: java, whole: `^dists/[^/]+/[^/]+/.`, rewrite: `^metadata-|\.properties$`},
}

// maxProjectFolders bounds the search for marker files.
const maxProjectFolders = 200

// projectFiles gives, by name, the files at the top of the folder, above it in its checkout, and a little way below.
func (s *Sandbox) projectFiles() map[string][]string {
	files := map[string][]string{}
	folders := s.Ancestry()
	for i := 0; i < len(folders) && i < maxProjectFolders; i++ {
		entries, _ := os.ReadDir(s.View.Real(folders[i]))
		for _, entry := range entries {
			name, path := entry.Name(), filepath.Join(folders[i], entry.Name())
			if !entry.IsDir() {
				files[name] = append(files[name], path)
			} else if Inside(folders[i], s.Folder) && name[0] != '.' && !slices.Contains([]string{"node_modules", "vendor", "target"}, name) {
				folders = append(folders, path)
			}
		}
	}
	return files
}
