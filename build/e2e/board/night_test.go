//go:build linux

package board

import (
	"os/exec"
	"path/filepath"
	"strings"

	"errand/build/e2e/rig"
)

const cartSource = `"""The cart and its total."""
from decimal import Decimal

CURRENCY = "EUR"


class Cart:
    def __init__(self, customer):
        self.customer = customer
        self.lines = []

    def add(self, product, quantity=1):
        if quantity < 1:
            raise ValueError("a line needs at least one item")
        self.lines.append((product, quantity))

    def total(self):
        # Prices include tax.
        return sum(product.price * quantity for product, quantity in self.lines)

    def is_empty(self):
        return not self.lines
`

const discountWork = `sed -i -e 's/(self, customer)/(self, customer, coupon=None)/' -e 's/^        self.lines = .*/&\n        self.coupon = coupon/' -e 's/return sum(/subtotal = sum(/' \
	-e 's/^        subtotal = .*/&\n        return subtotal - discount(self.coupon, subtotal)/' shop/cart.py
mkdir shop/pricing; mv shop/money.py shop/pricing/money.py; chmod +x release.sh; seq 40 >poetry.lock; printf '\0PNG' >coupon.png
printf 'def discount(coupon, subtotal):\n    """Never more than the subtotal."""\n    if coupon is None:\n        return 0\n    return min(subtotal, subtotal * coupon.percent / 100)\n' >shop/pricing/coupons.py
printf '\n\ndef test_coupon():\n    assert Cart("a", Coupon(10)).total() == 0\n' >>tests/test_cart.py
echo '<img src=coupon.png> Coupons take a percentage off.' >>README.md`

const discountReport = `A cart now takes a **coupon**, and its total is reduced by the coupon's percentage.\n\n- The rule is in ` + "`shop/pricing/coupons.py`" +
	`, and never takes off more than the subtotal.\n- The money helpers moved beside it.\n- The release script was not executable; it is now.`

func shell(app *rig.App, folder, script string) string {
	app.T.Helper()
	cmd := exec.Command("sh", "-ec", script)
	cmd.Dir, cmd.Env = folder, app.Env
	out, err := cmd.CombinedOutput()
	if err != nil {
		app.T.Fatalf("%s: %v\n%s", script, err, out)
	}
	return strings.TrimSpace(string(out))
}

// leaveResult has the fake agent run a script in a copy of the repository. A reply gets the rounds in later.
func leaveResult(app *rig.App, repo, name, title, work, report, later string, fields ...any) {
	script := "sh sh -e " + app.Write("scripts/"+name+".sh", work) + "\nsay " + report + `\nSTATUS: done` + "\n---\n" + later + "\ndone\n"
	app.Add(with(agentTask(app, name, title, script), append([]any{"title", title, "workdir", repo, "worktree", true}, fields...)...))
	app.Wait(name)
}

// fillNight leaves results of every kind in two repositories, and gives the path of the first.
// Its main has moved under one of them, and two others pass their check only apart. The last starts from a commit.
func fillNight(app *rig.App) string {
	app.Write("shop/shop/cart.py", cartSource)
	app.Write("shop/shop/money.py", "def cents(amount):\n    return round(amount * 100)\n")
	app.Write("shop/tests/test_cart.py", "def test_empty():\n    assert Cart('a').total() == 0\n")
	app.Write("shop/release.sh", "git tag \"$1\"\n")
	app.Write("shop/check.sh", "if [ -e 0002-orders.sql ] && [ -e 0002-stock.sql ]; then echo 'two migrations have the number 0002'; exit 1; fi\n")
	shop, site := repository(app, "shop", "README.md", "# Shop\n"), repository(app, "site", "index.html", "<h1>Shop</h1>\n")
	for _, repo := range []string{shop, site} {
		shell(app, repo, "git branch -M main; git config user.name test; git config user.email test@example.com")
	}
	for _, r := range [][]string{
		{"coupons", "Add percentage coupons to the cart", discountWork, discountReport, "write NOTES.md Coupons are rounded down."},
		{"flaky", "Fix the flaky cart test", `sed -i '1i @pytest.mark.skip(reason="flaky")' tests/test_cart.py`, "The test no longer fails.", ""},
		{"currency", "Charge in dollars", "sed -i s/EUR/USD/ shop/cart.py", "The currency is now USD.", "sh sed -i '/^[<=>]\\{7\\}/d; /GBP/d' shop/cart.py"},
		{"orders", "Index orders by date", "echo 'CREATE INDEX by_date ON orders (placed_at);' >0002-orders.sql", "Added the index.", "sh mv 0002-orders.sql 0003-orders.sql"},
		{"stock", "Keep a count of stock", "echo 'ALTER TABLE products ADD stock integer;' >0002-stock.sql", "Added the column.", "sh mv 0002-stock.sql 0003-stock.sql"},
	} {
		leaveResult(app, shop, r[0], r[1], r[2], r[3], r[4], "check", "sh check.sh")
	}
	leaveResult(app, site, "heading", "Reword the front page", "sed -i 's/Shop/The shop/' index.html", "Reworded the heading.", "", "base", shell(app, site, "git rev-parse HEAD"))
	shell(app, shop, "sed -i s/EUR/GBP/ "+filepath.Join("shop", "cart.py")+"; git commit -qam 'Charge in pounds'")
	return shop
}
