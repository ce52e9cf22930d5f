package taskfile

import (
	"maps"
	"reflect"
	"slices"
	"strings"
	"testing"

	"errand/core/task"
)

// The secrets are put together here, so that no scanner takes this file for a leak.
var forgeToken = "ghp_" + strings.Repeat("aB3", 12)

func readExported(t *testing.T, text string) (*File, task.Spec) {
	t.Helper()
	var spec task.Spec
	file, err := Read(strings.NewReader(text))
	if err == nil {
		err = spec.Apply(file.Patch)
	}
	if err != nil {
		t.Fatalf("%v in\n%s", err, text)
	}
	return file, spec
}

func TestAnExportHoldsNoSecretOrHomeAndComesBackWhole(t *testing.T) {
	for _, line := range []string{
		"curl -H 'Authorization: Bearer hunter22' https://example.com", "PGPASSWORD=hunter22 pg_dump shop > /home/ann/shop.sql", "mysqldump -u shop -phunter22 shop",
		"restic --password hunter22", "curl -u ann:hunter22 http://localhost:8080/x", "curl 'https://example.com/ping?api_key=hunter22'", "psql postgres://ann:hunter22@db/shop",
		"gh auth login " + forgeToken, "sshpass -p hunter22 ssh shop", "redis-cli -h db -a hunter22 ping", "docker login -u ann -p hunter22", "curl -d done ntfy.sh/hunter22",
		"tool --pass hunter22", "tool --apikey=hunter22", "tool --client-secret hunter22", "DB_PASS=hunter22 make", "db_password=hunter22 make", "openssl enc -pass pass:hunter22",
	} {
		stored := task.Spec{
			Name: "a", Command: []string{line}, Shell: true, Workdir: "/home/ann/shop", Allow: []string{"path:/home/ann/out", "path:/home/anna"}, Check: "/home/ann/bin/ok",
			Webhook: "https://example.com/hunter22",
			Env:     map[string]string{"API_TOKEN": "hunter22", "DB": "postgres://ann:hunter22@db", "ID": forgeToken, "LEVEL": "debug", "PATH": "/home/ann:/home/ann/bin:/bin"},
		}
		text := Export([]task.Task{{Spec: stored}}, "/home/ann").Files[0].Text
		if strings.Contains(text, "hunter22") || strings.Contains(text, forgeToken) || strings.Count(text, "/home/ann") != 1 || !strings.Contains(text, "LEVEL: debug") {
			t.Errorf("exported as\n%s", text)
		}
		file, spec := readExported(t, text)
		if back, missing := file.Restore(spec, stored, "/home/ann"); !reflect.DeepEqual(back, stored) || missing != nil {
			t.Errorf("came back as %+v, lacking %v", back, missing)
		}
		elsewhere, missing := file.Restore(spec, task.Spec{}, "/Users/bo")
		if elsewhere.Env["PATH"] != "/Users/bo:/Users/bo/bin:/bin" || elsewhere.Workdir != "~/shop" || !slices.Equal(missing, []string{"webhook", "env.API_TOKEN", "env.DB", "env.ID", "command"}) {
			t.Errorf("elsewhere it is %+v, lacking %v", elsewhere, missing)
		}
		file, spec = readExported(t, strings.Replace(text, "command: ", "command: nice ", 1))
		if edited, _ := file.Restore(spec, stored, "/home/ann"); !strings.Contains(text, "command: '") && edited.Command[0] != "nice "+line {
			t.Errorf("edited, it is %q", edited.Command)
		}
	}
}

func TestOnlyHarmlessVariablesAreExported(t *testing.T) {
	harmless := map[string]string{"CI": "1", "DRY": "False", "MODE": "production", "LANG": "de_DE.UTF-8", "OUT": "/var/backups/shop", "IN": "~/notes", "WIN": `C:\work`, "NONE": ""}
	stored := task.Spec{Name: "a", Prompt: "Go", Env: map[string]string{
		"DB": "tiger", "CODE": "4711", "LOGIN": "ann:s3", "X": "/x9Kq", "WORDS": "correct horse", "PASSWORD": "debug", "API_TOKEN": "/a/b",
	}}
	maps.Copy(stored.Env, harmless)
	file, spec := readExported(t, Export([]task.Task{{Spec: stored}}, "/home/ann", "PASSWORD=debug", "DB=lion").Files[0].Text)
	if !maps.Equal(spec.Env, harmless) {
		t.Errorf("exported %v", spec.Env)
	}
	if back, missing := file.Restore(spec, stored, "/home/ann"); !maps.Equal(back.Env, stored.Env) || missing != nil {
		t.Errorf("came back as %v, lacking %v", back.Env, missing)
	}
}

func TestOrdinaryTextIsNoSecret(t *testing.T) {
	for _, text := range []string{"curl http://localhost:8080/health", "API_TOKEN=$TOKEN make", "Rotate the token and the password.", "mysql -P 3306 -p", "docker login --password-stdin registry", "go test --pass-through ./...", "make --no-token build", "Check that tests pass: unit and lint", "see https://example.com/?key=a"} {
		if found := secretsIn(text); found != nil {
			t.Errorf("%q: %q", text, found)
		}
	}
}

func TestEveryNameGetsAFileThatIsApplied(t *testing.T) {
	var tasks []task.Task
	for _, name := range []string{"con", "_con", "NUL.txt", "README", "AGENTS", "#1", "~x", "a.md", "日报", "007", "true"} {
		tasks = append(tasks, task.Task{Spec: task.Spec{Name: name, Prompt: "Go"}})
	}
	seen := map[string]bool{}
	for _, exported := range Export(tasks, "/home/ann").Files {
		_, spec := readExported(t, exported.Text)
		if spec.Name != exported.Name || seen[exported.File] || !isApplied(exported.File) || reserved().MatchString(stem(exported.File)) {
			t.Errorf("%q is %q, and reads as %q", exported.Name, exported.File, spec.Name)
		}
		seen[exported.File] = true
	}
}
