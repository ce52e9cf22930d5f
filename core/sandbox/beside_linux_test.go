package sandbox

import (
	"os/exec"
	"strings"
	"testing"

	"errand/core/host"
)

// Each of the user's programs says whose it is, where it works, and whether it has the user's rights.
const usersPrograms = `mkdir -p lib/node_modules/pre global/bin global/lib bin
	echo "prefix=$PWD/global" > .npmrc
	cat > lib/say <<'END'
#!/bin/sh
echo "$1" "$(basename "$(pwd -P)")" $(cat "$HOME/.ssh/id" 2>/dev/null) $SHOP_TOKEN $2
END
	chmod +x lib/say
	script() { printf '#!/bin/sh\n%s\n' "$2" > "$1"; chmod +x "$1"; }
	python() { printf 'import os, sys, json\nos.execv("%s/lib/say", ["say", "%s"] + sys.argv[1:])\n' "$PWD" "$2" > "$1"; }
	node() { printf 'console.log(String(require("child_process").execFileSync("%s/lib/say", ["%s"])).trim()); process.exit()' "$PWD" "$2" > "$1"; }
	python lib/server.py user; node lib/server.js user; touch lib/node_modules/pre/index.js
	script global/bin/server "exec ~/lib/say user"
	script bin/uv 'if [ -e pyproject.toml ] || [ "$2" = --directory ]; then exec ~/lib/say agent; fi; exec ~/lib/say user "$3"'
	script bin/wrapper 'exec python3 -m server'
	script bin/notify 'git status > /dev/null && exec ~/lib/say user'
	printf 'import os, subprocess\nsubprocess.run(["git", "add", "-n", "."], capture_output=True)\nos.system("~/lib/say user")' > lib/stage.py

	mkdir -p shop/node_modules/.bin shop/node_modules/pre shop/tools
	for name in server json runpy tools/own; do python shop/$name.py agent; done
	node shop/node_modules/pre/index.js agent; node shop/own.js agent
	script shop/node_modules/.bin/server "exec ~/lib/say agent"; script shop/tools/own "exec ~/lib/say agent"
	echo '{"scripts":{"mcp":"tools/own"}}' > shop/package.json; touch shop/pyproject.toml`

func TestAProgramBesideTheSandboxHasTheUsersRightsOrTheAgentsCode(t *testing.T) {
	m := newMachine(t)
	m.sh(usersPrograms)
	m.env = host.Setenv(m.env, "PATH="+m.path("bin")+":/usr/bin:/bin", "npm_config_offline=true", "SHOP_TOKEN=s3cret",
		"PYTHONPATH=:"+m.path("shop")+":"+m.path("lib"), "NODE_PATH="+m.path("lib/node_modules"))
	_, s := m.command("true")
	b, err := s.Beside(t.Context(), m.grounds.Home.Work("round"))
	if err != nil {
		t.Fatal(err)
	}
	const inFolder, elsewhere, confined = "user shop ssh-key s3cret", "user elsewhere ssh-key s3cret", "agent shop"
	for _, c := range []struct{ role, line, want string }{
		{Server, "python3 -u -m server", inFolder},
		{Server, "python3 -m server ./tools", inFolder + " " + m.path("shop/tools")},
		{Server, "python3 ~/lib/server.py", inFolder},
		{Server, "node -r pre ~/lib/server.js", inFolder},
		{Server, `"$(command -v npx)" -y server ~/shop`, inFolder},
		{Server, "~/lib/say user", inFolder},
		{Server, "uv run server .", elsewhere + " " + m.path("shop")},
		{Server, "env A=1 python3 -m server", elsewhere},
		{Server, "sh -c 'python3 -m server'", elsewhere},
		{Server, "wrapper", elsewhere},
		{Server, "tools/own", confined},
		{Server, "node own.js", confined},
		{Server, "node -r ./own.js ~/lib/server.js", confined},
		{Server, "python3 ~/shop/tools/own.py", confined},
		{Server, "python3 -m tools.own", confined},
		{Server, "npm run -s mcp", confined},
		{Server, "uv run --directory . server", confined},
		{Server, "sh -c 'cd ~/shop && python3 -m server'", confined},
		{Server, "tools/own --api-key abc", ""},
		{Hook, "sh -c notify", inFolder},
		{Hook, "sh -c 'true | python3 -m server'", confined},
		{Hook, "wrapper", confined},
		{Hook, "sh -c 'git add -n . > /dev/null; ~/lib/say user'", "user shop"}, // it would run a nested repository's filters
		{Hook, `sh -c 'git -c a.b=c -C "$PWD" stash list; ~/lib/say user'`, "user shop"},
		{Hook, "python3 ~/lib/stage.py", "user shop"},
		{Hook, "sh -c 'git --no-pager diff --quiet; git -C ~/notes add -A; ~/lib/say user'", inFolder},
		{Helper, "sh -c 'python3 -m server'", elsewhere},
		{Helper, "sh -c ~/shop/tools/own", confined},
	} {
		t.Run(c.role+" "+c.line, func(t *testing.T) {
			t.Parallel()
			var complaint strings.Builder
			cmd := exec.Command("/bin/sh", "-c", b.Line(c.role)+" "+c.line)
			cmd.Dir, cmd.Env, cmd.Stderr = s.Folder, s.OuterEnv(), &complaint
			if out, err := cmd.Output(); strings.TrimSpace(string(out)) != c.want || (err == nil) != (c.want != "") {
				t.Errorf("%q, want %q: %v\n%s", out, c.want, err, &complaint)
			}
		})
	}
}
