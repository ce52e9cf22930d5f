package notify

import (
	"context"
	"crypto/tls"
	"net"
	"strconv"
	"time"

	"github.com/wneessen/go-mail"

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
	policy, auth := mail.NoTLS, mail.SMTPAuthPlain
	if to.StartsTLS() {
		policy, auth = mail.TLSMandatory, mail.SMTPAuthAutoDiscover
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
		options = append(options, mail.WithSMTPAuth(auth), mail.WithUsername(to.URL.User.Username()), mail.WithPassword(password))
	}
	return mail.NewClient(to.URL.Hostname(), options...)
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
