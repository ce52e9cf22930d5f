//go:build linux

package manual_test

import (
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	mock "errand/build/e2e/mockmodel"
	"errand/build/e2e/rig"
)

// recipes has a test for each heading, which is given the blocks below it. A run by hand stands for the night.
var recipes = map[string]func(t *testing.T, blocks []string){
	"Fix failing tests overnight":          fixTests,
	"Update dependencies every week":       updateDependencies,
	"Turn issues into pull requests":       issuesToPullRequests,
	"A morning brief on your phone":        morningBrief,
	"Leave a list of chores for the night": chores,
}

func TestRecipes(t *testing.T) {
	t.Parallel()
	for _, section := range strings.Split(rig.Page(t, recipesPage), "\n## ")[1:] {
		heading, _, _ := strings.Cut(section, "\n")
		test := recipes[heading]
		if test == nil {
			t.Fatalf("%q has no test", heading)
		}
		t.Run(heading, func(t *testing.T) { test(t, rig.Fenced(section, "sh")) })
	}
}

func fixTests(t *testing.T, blocks []string) {
	r := newReader(t, mock.Shell("sed -i 's/a - b/a + b/' cart.js"), mock.Done("The total subtracted."))
	r.Start()
	r.does("sed -i 's/a + b/a - b/' cart.js; git commit -qam Slip\n" + blocks[0] + "errand run fix-tests --wait")
	r.does(strings.Join(blocks[1:], "")+"git log -1 main", "The total subtracted.", "    Fix failing tests\n")
}

// The project's tests pass only with the version that its lock file names, so the merge needs the recipe's setup.
func updateDependencies(t *testing.T, blocks []string) {
	r := newReader(t, mock.Shell("npm install ./vendor/tax-1.1.0.tgz"), mock.Done("Updated tax."))
	r.Write("project/tax.test.js", `require("assert").equal(require("tax/package.json").version, require("./package-lock.json").packages["node_modules/tax"].version);`)
	r.Start()
	r.does(`mkdir -p vendor/package; for v in 1.0.0 1.1.0; do (cd vendor; echo '{"name": "tax", "version": "'$v'"}' >package/package.json; tar czf tax-$v.tgz package); done
		npm install ./vendor/tax-1.0.0.tgz; git add .; git commit -qm Tax`)
	r.does(strings.Join(blocks, "") + "errand run deps --wait")
	rig.Until(t, "the update to be merged", func() bool {
		return strings.Contains(typeIn(r.App, "git show main:package-lock.json"), `"version": "1.1.0"`)
	})
}

func issuesToPullRequests(t *testing.T, blocks []string) {
	r := newReader(t, mock.Shell("echo 'exports.count = (prices) => prices.length;' >>cart.js"), mock.Done("Carts have a count. Closes #12"))
	host := http.NewServeMux()
	host.HandleFunc("POST /api/graphql", func(w http.ResponseWriter, request *http.Request) {
		data := `{}` // to a newer gh's questions about what the host can do
		if query, _ := io.ReadAll(request.Body); strings.Contains(string(query), "label:agent") {
			data = `{"repository": {"hasIssuesEnabled": true}, "search": {"nodes": [{"number": 12, "title": "Count the cart", "body": "It has no count"}]}}`
		}
		_, _ = io.WriteString(w, `{"data": `+data+`}`)
	})
	addOrigin := r.SignInGH(host)
	r.Env = append(r.Env, "GH_REPO=acme/shop") // gh does not know a remote that insteadOf rewrites
	r.Start()
	r.does(addOrigin + "; git fetch -q\n" + strings.Join(blocks, "") + "errand run issues --wait")
	r.has(r.model.Requests()[0], "It has no count")
	rig.Until(t, "the pull request", func() bool { return strings.Contains(r.OK("review", "--json"), "/acme/shop/pull/7") })
	r.does("git -C ~/host/shop.git show errand/issues-1:cart.js", "exports.count")
}

func morningBrief(t *testing.T, blocks []string) {
	r := newReader(t, mock.Done("One commit, and nothing risky."))
	messages := make(chan string, 8)
	ntfy := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, request *http.Request) {
		body, _ := io.ReadAll(request.Body)
		messages <- string(body)
	}))
	t.Cleanup(ntfy.Close)
	before, after, found := strings.Cut(blocks[0], "https://ntfy.sh")
	if !found {
		t.Fatal("the recipe names another server, which this test must not call")
	}
	r.Start()
	r.does("git clone -q . ../team; git -C ../team commit -q --allow-empty -m Pushed; git remote add origin ../team")
	r.does(before+ntfy.URL+after+"errand run brief --wait; git log -1 origin/main", "Pushed")
	rig.Until(t, "the test message and the brief", func() bool { return len(messages) == 2 })
	<-messages
	r.has(<-messages, "One commit, and nothing risky.")
	r.does(strings.Join(blocks[1:], "")+"errand channel ls", "8:30")
}

func chores(t *testing.T, blocks []string) {
	chore := mock.Shell("echo done >$(mktemp chore-XXXXXX)")
	r := newReader(t, chore, mock.Done("Did one."), chore, mock.Done("Did the other."))
	r.Start()
	r.Set("max-concurrent", 1) // the model has one script for both
	r.does(blocks[0]+"errand config unset queue-hours", "outside the queue hours")
	r.Wait("remove-the-unused-exports")
	r.Wait("give-every-public-function-a-doc-comment")
	r.does(strings.Join(blocks[1:], "")+"cat chore-*", "done\ndone\n")
}
