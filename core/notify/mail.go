package notify

import (
	"context"
	"crypto/tls"
	"net"
	"slices"
	"strconv"
	"time"

	"github.com/wneessen/go-mail"
	"github.com/wneessen/go-mail/smtp"

	"errand/core/host"
	"errand/core/message"
	"errand/core/receiver"
)

const mailLimit = 30 * time.Second

func sendMail(ctx context.Context, to receiver.Receiver, m receiver.Message) Receipt {
	ctx, cancel := context.WithTimeout(ctx, mailLimit)
	defer cancel()
	client, err := mailClient(ctx, to)
	if err != nil {
		return Receipt{Refused, quote(to.Scrub(err.Error()))}
	}
	session, err := client.DialToSMTPClientWithContext(ctx)
	if err != nil {
		return Receipt{Unanswered, quote(to.Scrub(err.Error()))}
	}
	if err := client.SendWithSMTPClient(session, plainMail(to.Letter(m))); err != nil {
		return Receipt{Refused, quote(to.Scrub(err.Error()))}
	}
	_ = client.CloseWithSMTPClient(session) // the server has the mail
	return Receipt{Delivered, message.Phrase{}}
}

// mailClient's connection lasts as long as ctx. The library's own outlives it, and a failed sign-in.
func mailClient(ctx context.Context, to receiver.Receiver) (*mail.Client, error) {
	dial := new(net.Dialer).DialContext
	if to.URL.Scheme == "smtps" {
		dial = new(tls.Dialer).DialContext
	}
	port, _ := strconv.Atoi(to.URL.Port())
	policy := mail.NoTLS
	if to.StartsTLS() {
		policy = mail.TLSMandatory
	}
	options := []mail.Option{
		mail.WithPort(port), mail.WithTLSPolicy(policy), mail.WithoutNoop(),
		mail.WithDialContextFunc(func(dialing context.Context, network, _ string) (net.Conn, error) {
			conn, err := dial(dialing, network, to.URL.Host)
			if err == nil {
				context.AfterFunc(ctx, func() { _ = conn.Close() })
			}
			return conn, err
		}),
	}
	if password, has := to.URL.User.Password(); has {
		options = append(options, mail.WithSMTPAuthCustom(&signIn{user: to.URL.User.Username(), password: password}))
	}
	return mail.NewClient(to.URL.Hostname(), options...)
}

// signIn uses PLAIN, or LOGIN where that is not offered. The library's own choice takes a connection
// that it has not dialled for unencrypted. Both refuse to send a password in the clear to another machine.
type signIn struct {
	smtp.Auth
	user, password string
}

func (s *signIn) Start(server *smtp.ServerInfo) (string, []byte, error) {
	if s.Auth = smtp.PlainAuth("", s.user, s.password, server.Name, false); !slices.Contains(server.Auth, "PLAIN") {
		s.Auth = smtp.LoginAuth(s.user, s.password, server.Name, false)
	}
	return s.Auth.Start(server)
}

func plainMail(letter receiver.Letter) *mail.Msg {
	m := mail.NewMsg()
	m.FromMailAddress(letter.From)
	m.ToMailAddress(letter.To...)
	m.Subject(letter.Subject)
	m.SetUserAgent("Errand/" + host.Version)
	m.SetGenHeader("Auto-Submitted", "auto-generated") // no out-of-office replies
	m.SetBodyString(mail.TypeTextPlain, letter.Body)
	return m
}
