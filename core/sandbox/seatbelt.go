package sandbox

import (
	"fmt"
	"strings"
)

// seatbeltProfile is for macOS's sandbox-exec, where the last rule that matches wins.
func seatbeltProfile(p Policy) string {
	var profile strings.Builder
	add := func(rule, filter, path string) {
		fmt.Fprintf(&profile, `(%s (%s "%s"))`, rule, filter, strings.NewReplacer(`\`, `\\`, `"`, `\"`).Replace(path))
	}
	profile.WriteString(`(version 1)(allow default)(deny file-write*)(allow file-write* (subpath "/dev"))(deny appleevent-send)(deny lsopen)`)
	// Sockets in the file system, such as Docker's and the SSH agent's, count as outbound too.
	profile.WriteString(`(deny network-outbound)(allow network-outbound (remote ip "localhost:*"))`)
	if p.Network {
		profile.WriteString(`(allow network-outbound (remote ip "*:*") (literal "/private/var/run/mDNSResponder"))`)
	}
	if !p.Connects() { // it checks certificates, and fetches whatever address one names
		profile.WriteString(`(deny mach-lookup (global-name "com.apple.trustd.agent"))`)
	}
	for _, rule := range p.Rules() {
		switch rule.Mode {
		case Write:
			add("allow file-read-data file-write* network-outbound", "subpath", rule.Path)
		case Read:
			add("allow file-read-data", "subpath", rule.Path)
			add("deny file-write*", "subpath", rule.Path)
		case Hide: // its folders can still be passed through, to what is open inside
			add("deny file-read-data file-write* network-outbound", "subpath", rule.Path)
		}
	}
	return profile.String()
}
