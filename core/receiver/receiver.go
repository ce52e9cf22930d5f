// Package receiver knows the services that a channel can reach: how their URLs are read, and
// how a message is put to each so that it stays text. It does no I/O.
//
// A URL is a secret, so no error from here quotes one.
package receiver

import (
	"cmp"
	"net/url"
	"slices"
	"strings"
	"unicode"

	"errand/core/message"
)

const (
	maxURL = 2048
	hidden = "***"
)

// Receiver is where a channel's URL leads.
type Receiver struct {
	// URL is what is called: http or https, or for mail smtp or smtps.
	URL     *url.URL
	service *service
}

// service is one kind of receiver.
type service struct {
	name    string
	schemes []string            // its own, beside http and https
	domains []string            // a web address there is its own, whatever the path
	takes   func(*url.URL) bool // a web address elsewhere, as of a server of the user's own
	// read gives the URL to call, or nil if this one is not in any of its forms.
	read func(*url.URL) *url.URL
	// form answers a URL that read cannot take.
	form message.Phrase
	// post is nil for mail.
	post func(*url.URL, Message) Post
}

var services []*service

// register adds a service from its own file, so that a new one touches no other. No two may take the same URL.
func register(s service) struct{} {
	services = append(services, &s)
	return struct{}{}
}

// Parse reads a URL in a service's own scheme, or the web address that the service shows its users.
func Parse(text string) (Receiver, error) {
	if text = strings.Trim(text, " \t\r\n\u00a0\u200b\ufeff<>\"'“”‘’"); len(text) > maxURL {
		return Receiver{}, message.Error("channel.url-too-long", maxURL)
	}
	if IsMasked(text) {
		return Receiver{}, message.Error("channel.url-masked")
	}
	bare := !strings.Contains(text, "://")
	if bare {
		text = "https://" + text
	}
	u, err := url.Parse(text)
	if err != nil || u.Hostname() == "" || strings.Contains(text, "#") || strings.ContainsFunc(text, unicode.IsSpace) {
		return Receiver{}, message.Error("channel.url-unreadable")
	}
	u.Host = strings.ToLower(u.Host)
	u.Path, u.RawPath = strings.TrimRight(u.Path, "/"), ""
	s := serviceOf(u, bare)
	if s == nil {
		return Receiver{}, message.Error("channel.url-unknown")
	}
	if _, err := url.ParseQuery(u.RawQuery); err == nil {
		if u = s.read(u); u != nil {
			return Receiver{u, s}, nil
		}
	}
	return Receiver{}, message.Error(s.form.Code, s.form.Args...)
}

// serviceOf finds a URL's service. One that came without a scheme must be at a known domain.
func serviceOf(u *url.URL, bare bool) *service {
	for _, s := range services {
		if slices.Contains(s.schemes, u.Scheme) {
			return s
		}
		if isWeb(u) && slices.ContainsFunc(s.domains, func(domain string) bool { return strings.HasSuffix("."+u.Hostname(), "."+domain) }) {
			u.Scheme = "https" // the secret is in the path
			return s
		}
	}
	for _, s := range services {
		if isWeb(u) && !bare && s.takes != nil && s.takes(u) {
			return s
		}
	}
	return nil
}

// writtenAs is a form that needs no more words than the address itself.
func writtenAs(service, address string) message.Phrase {
	return message.New("channel.form", service, address)
}

func isWeb(u *url.URL) bool { return u.Scheme == "http" || u.Scheme == "https" }

// Mask is what may be shown of a URL: its service and its server.
func Mask(text string) string {
	r, err := Parse(text)
	if err != nil {
		return hidden
	}
	return r.service.schemes[0] + "://" + r.URL.Host + "/" + hidden
}

// IsMasked is true for what Mask gives.
func IsMasked(text string) bool { return text == hidden || strings.HasSuffix(text, "/"+hidden) }

// Scrub takes the URL's secrets out of what a server or a library has said.
func (r Receiver) Scrub(text string) string {
	password, _ := r.URL.User.Password()
	secrets := append(segments(r.URL), password, r.URL.User.Username(), r.URL.Query().Get("auth"))
	for _, segment := range segments(r.URL) {
		secrets = append(secrets, strings.Split(segment, ":")...)
	}
	slices.SortFunc(secrets, func(a, b string) int { return cmp.Compare(len(b), len(a)) })
	for _, secret := range secrets {
		if len(secret) > 3 || secret != "" && secret == password { // shorter ones would blot out common words
			text = strings.NewReplacer(secret, hidden, url.QueryEscape(secret), hidden, url.PathEscape(secret), hidden).Replace(text)
		}
	}
	return text
}

func segments(u *url.URL) []string {
	return strings.FieldsFunc(u.Path, func(r rune) bool { return r == '/' })
}

// isToken is true for letters, digits, - and _.
func isToken(text string) bool {
	return text != "" && !strings.ContainsFunc(text, func(r rune) bool {
		return r > unicode.MaxASCII || !unicode.IsLetter(r) && !unicode.IsDigit(r) && r != '-' && r != '_'
	})
}

func isNumber(text string) bool { return text != "" && strings.Trim(text, "0123456789") == "" }

// onlyOptions is false if a URL has any other, which might undo what keeps a message text.
func onlyOptions(u *url.URL, known ...string) bool {
	for name, values := range u.Query() {
		if !slices.Contains(known, name) || len(values) > 1 {
			return false
		}
	}
	return true
}
