package schedule

import (
	"strings"
	"sync"
	"time"
	_ "time/tzdata" // Windows and small containers have no zone files

	"errand/core/lazy"
	"errand/core/message"
)

var zones sync.Map

// Zone finds a zone by its IANA name in any letter case, by its city, or as UTC+8. The
// location has the proper name.
func Zone(name string) (*time.Location, error) {
	if known, ok := zones.Load(name); ok {
		return known.(*time.Location), nil
	}
	for _, candidate := range zoneNames(name) {
		if zone, err := time.LoadLocation(candidate); err == nil && candidate != "" && candidate != "Local" {
			zones.Store(name, zone)
			return zone, nil
		}
	}
	if meant, ok := abbreviations[strings.ToUpper(name)]; ok {
		return nil, message.Error("schedule.zone-abbreviation", message.Quote(name, 60), meant)
	}
	return nil, message.Error("schedule.unknown-zone", message.Quote(name, 60))
}

// abbreviations are no zones: each is half of a year, and several are used in more than one place.
var abbreviations = map[string]string{
	"ET": "America/New_York", "EDT": "America/New_York", "CT": "America/Chicago", "CDT": "America/Chicago", "CST": "America/Chicago, Asia/Shanghai",
	"MT": "America/Denver", "MDT": "America/Denver", "PT": "America/Los_Angeles", "PST": "America/Los_Angeles", "PDT": "America/Los_Angeles",
	"BST": "Europe/London", "CEST": "Europe/Berlin", "IST": "Asia/Kolkata, Europe/Dublin, Asia/Jerusalem", "JST": "Asia/Tokyo", "KST": "Asia/Seoul",
	"AEST": "Australia/Sydney, Australia/Brisbane", "AEDT": "Australia/Sydney",
}

// The words of zone names that are not simply capitalised.
const irregularWords = `UTC UCT GMT US GB NZ PRC ROC ROK EST MST HST CET EET MET WET CDT EDT MDT PDT CST PST SU CHAT ACT LHI NSW IN
	au es of McMurdo DumontDUrville ComodRivadavia BajaNorte BajaSur DeNoronha EasterIsland`

var (
	letters   = lazy.Regexp(`[a-z]+`)
	utcOffset = lazy.Regexp(`^(?:utc|gmt)?_?([+-])0?(\d\d?)(?::?00)?$`)
)

// zoneNames lists the names that may be meant. The proper spelling comes before the given one,
// which a file system that ignores case would find too.
func zoneNames(name string) []string {
	plain := strings.Join(strings.Fields(strings.ToLower(name)), "_")
	if m := utcOffset().FindStringSubmatch(plain); m != nil {
		return []string{"Etc/GMT" + otherSign(m[1]) + m[2]}
	}
	if plain == "beijing" || plain == "asia/beijing" || plain == "北京" { // whose time it is called, though no zone is
		return []string{"Asia/Shanghai"}
	}
	proper := letters().ReplaceAllStringFunc(plain, func(word string) string {
		for irregular := range strings.FieldsSeq(irregularWords) {
			if strings.EqualFold(word, irregular) {
				return irregular
			}
		}
		return strings.ToUpper(word[:1]) + word[1:]
	})
	names := []string{proper, name}
	if proper != "" && !strings.Contains(proper, "/") {
		for _, area := range []string{"Europe", "America", "Asia", "Africa", "Australia", "Pacific"} {
			names = append(names, area+"/"+proper)
		}
	}
	return names
}

// otherSign is needed because the Etc zones count westwards.
func otherSign(sign string) string { return map[string]string{"+": "-", "-": "+"}[sign] }

// ZoneAdvice warns of a zone that is seldom what its name suggests.
func ZoneAdvice(name string) []Advice {
	zone, err := Zone(name)
	if err != nil {
		return nil
	}
	name = zone.String()
	if place, ok := map[string]string{"EST": "America/New_York", "MST": "America/Denver", "GMT": "Europe/London"}[name]; ok {
		return []Advice{{Kind: "fixed-zone", Phrase: message.New("schedule.no-summer-time", name, place)}}
	}
	if hours, ok := strings.CutPrefix(name, "Etc/GMT"); ok && len(hours) > 1 && hours[1:] != "0" {
		return []Advice{{Kind: "fixed-zone", Phrase: message.New("schedule.fixed-offset", name, otherSign(hours[:1])+hours[1:])}}
	}
	return nil
}
