package importer

import (
	"os"
	"os/user"
	"slices"
	"strings"

	"errand/core/host"
	"errand/core/lazy"
	"errand/core/schedule"
)

// After five time fields comes the command, in a user's crontab. Other schedulers put a sixth
// time field there, and system crontabs an account. Either would be run as the program.

var timeField = lazy.Regexp(`^[\d*?][\d*?/,#LW-]*$`)

// extraTimeFields counts the time fields with which a command starts.
func extraTimeFields(command string) (count int) {
	for word := range strings.FieldsSeq(command) {
		if _, err := schedule.ParseFields("0 0 * * " + word); err != nil && !timeField().MatchString(word) || count == 2 {
			break
		}
		count++
	}
	return count
}

// The accounts that crontabs from other machines name most, and words that run the rest of their line.
const (
	usualAccounts = `root www-data www wwwrun apache nginx http nobody daemon postgres mysql backup ubuntu debian ec2-user centos admin deploy deployer pi vagrant
		app git jenkins munin nagios zabbix list news mail tomcat oracle redis forge user`
	servers  = `postgres nginx apache daemon` // programs too, but none that cron is given
	wrappers = `cd test [ exec command eval source . time export umask ulimit set if for while echo true : chronic cronic flock lockrun run-one timeout nice ionice nohup
		sudo env xvfb-run systemd-cat runitor sh bash zsh php python python3 perl ruby node`
)

var startsCommand = lazy.Regexp(`^(?:cd|test|\[|command|run-parts|php[\d.]*|python[\d.]*|bash|sh|curl|wget|flock|nice|/(?:\S+/)?s?bin/\S+)$`)

// firstWord is what the word before a command's first space can be.
type firstWord struct{ account, program, beforeCommand bool }

// columns remembers the words that it has looked up, as a crontab may repeat one thousands of times.
type columns map[string]firstWord

func (c columns) look(command, path string) (word string, is firstWord) {
	words := strings.Fields(command)
	if len(words) < 2 || strings.ContainsAny(words[0], "/=$~(){}<>|&;'\"`") {
		return "", firstWord{}
	}
	word = words[0]
	is, known := c[path+"\x00"+word]
	if !known {
		_, noAccount := user.Lookup(word)
		_, noProgram := host.LookPath(word, "", append(os.Environ(), "PATH="+path+string(os.PathListSeparator)+os.Getenv("PATH")))
		is = firstWord{account: noAccount == nil || slices.Contains(strings.Fields(usualAccounts), word), program: noProgram == nil || slices.Contains(strings.Fields(wrappers), word)}
		is.program = is.program && !slices.Contains(strings.Fields(servers), word)
		c[path+"\x00"+word] = is
	}
	is.beforeCommand = startsCommand().MatchString(words[1]) || strings.HasPrefix(words[1], "/home/"+word+"/")
	// mysql and git are both, and one that is not installed here is still meant as a program.
	if next := words[1]; strings.HasPrefix(next, "-") || word == "git" && !is.beforeCommand && !strings.Contains(next, "/") {
		is = firstWord{program: true}
	}
	return word, is
}

// namesUser is true for a command that starts with an account. Among lines that surely do, less is proof enough.
func (is firstWord) namesUser(amongSuch bool) bool {
	return !is.program && (is.account || is.beforeCommand) || is.account && (amongSuch || is.beforeCommand)
}

func isMe(account string) bool {
	me, err := user.Current()
	return err == nil && me.Username == account
}
