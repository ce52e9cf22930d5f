package receiver

import (
	"cmp"
	"net"
	netmail "net/mail"
	"net/url"
	"strings"

	"errand/core/message"
)

const mailLimit = 64 << 10

var _ = register(service{name: "mail", schemes: []string{"smtp", "smtps"}, read: readMail, form: message.New("channel.form-mail")})

func readMail(u *url.URL) *url.URL {
	u.RawQuery = strings.ReplaceAll(u.RawQuery, "+", "%2B") // in an address, it is no space
	options := u.Query()
	for long, short := range map[string]string{"fromaddress": "from", "toaddresses": "to"} {
		if options.Has(long) {
			options[short] = append(options[short], options[long]...)
			options.Del(long)
		}
	}
	user := u.User.Username()
	options.Set("to", cmp.Or(strings.Join(options["to"], ","), user))
	options.Set("from", cmp.Or(options.Get("from"), user))
	u.RawQuery = options.Encode()
	_, fromErr := netmail.ParseAddress(options.Get("from"))
	_, toErr := netmail.ParseAddressList(options.Get("to"))
	plain := options.Get("tls") == "off" && u.User == nil && u.Scheme == "smtp" // a password is never sent in the clear
	if u.Path != "" || fromErr != nil || toErr != nil || !onlyOptions(u, "from", "to", "tls") || options.Has("tls") && options.Get("tls") != "on" && !plain {
		return nil
	}
	if u.Port() == "465" {
		u.Scheme = "smtps"
	} else if u.Port() == "" {
		u.Host = net.JoinHostPort(u.Hostname(), map[string]string{"smtp": "587", "smtps": "465"}[u.Scheme])
	}
	return u
}

// Letter is a message as mail.
type Letter struct {
	From          *netmail.Address
	To            []*netmail.Address
	Subject, Body string
}

// IsMail is true for a receiver that takes a Letter and no Post.
func (r Receiver) IsMail() bool { return r.service.post == nil }

// Letter words a message for mail.
func (r Receiver) Letter(m Message) Letter {
	from, _ := netmail.ParseAddress(r.URL.Query().Get("from")) // Parse has checked both
	to, _ := netmail.ParseAddressList(r.URL.Query().Get("to"))
	return Letter{from, to, m.header(), m.Body(mailLimit)}
}

// StartsTLS is true if mail must switch to TLS after it has connected: all that leaves this
// machine, unless the URL says otherwise or has TLS from the start.
func (r Receiver) StartsTLS() bool {
	local := r.URL.Hostname() == "localhost" || net.ParseIP(r.URL.Hostname()).IsLoopback()
	asked := r.URL.Query().Get("tls")
	return r.URL.Scheme == "smtp" && (asked == "on" || asked == "" && !local)
}
