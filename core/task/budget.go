package task

import (
	"math"
	"strconv"
	"strings"

	"errand/core/message"
)

// Budget is a spending cap as the user wrote it: "$2", "500k tokens", or "none".
type Budget string

// Parse gives the cap. At most one of the two amounts is above zero.
func (b Budget) Parse() (usd float64, tokens int64, err error) {
	text := strings.ToLower(strings.ReplaceAll(string(b), " ", ""))
	if text == "" || text == "none" {
		return 0, 0, nil
	}
	if amount, ok := strings.CutPrefix(text, "$"); ok {
		usd = positive(amount)
	} else if amount, ok := strings.CutSuffix(text, "tokens"); ok {
		tokens = int64(math.Round(positive(strings.NewReplacer("k", "e3", "m", "e6").Replace(amount))))
	}
	if usd == 0 && tokens == 0 {
		return 0, 0, message.Error("task.bad-budget", message.Quote(string(b), 40))
	}
	return usd, tokens, nil
}

// Reached is true once the given spending has used the budget up.
func (b Budget) Reached(spentUSD float64, spentTokens int64) bool {
	usd, tokens, _ := b.Parse()
	return usd > 0 && spentUSD >= usd || tokens > 0 && spentTokens >= tokens
}

// positive reads an amount, giving 0 for anything that is not one.
func positive(text string) float64 {
	if v, err := strconv.ParseFloat(text, 64); err == nil && v > 0 && v < 1e15 {
		return v
	}
	return 0
}
