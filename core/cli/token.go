package cli

import (
	"github.com/spf13/cobra"

	"errand/core/ops"
)

var _ = register(onApp, 80, (*cli).token)

func (c *cli) token() *cobra.Command {
	cmd := &cobra.Command{
		Use: "token", Short: "Print the HTTP token", Args: takes(0, 0),
		Example: `  curl -H "Authorization: Bearer $(errand token)" http://127.0.0.1:3080/v1/jobs`,
	}
	rotate := cmd.Flags().Bool("rotate", false, "replace the token; the old one stops working at once")
	webhook := cmd.Flags().Bool("webhook", false, "print the secret that signs webhooks instead")
	cmd.MarkFlagsMutuallyExclusive("rotate", "webhook")
	cmd.RunE = c.verb(func([]string) error {
		secrets, err := call(c, ops.AppToken, ops.TokenRequest{Rotate: *rotate})
		if err != nil {
			return err
		}
		key, secret := "token", secrets.Token
		if *webhook {
			key, secret = "webhookSecret", secrets.WebhookSecret
		}
		return c.print(map[string]string{key: secret}, func() { c.line(secret) })
	})
	return cmd
}
