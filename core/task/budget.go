package task

import (
	"math"
	"strconv"
	"strings"

	"errand/core/lazy"
	"errand/core/message"
)

// Budget is a spending cap as the user wrote it: "$2", "500k tokens", or "none".
type Budget string

// Parse gives the cap. At most one of the two amounts is above zero.
func (b Budget) Parse() (usd float64, tokens int64, err error) {
	text := strings.ToLower(strings.Join(strings.Fields(string(b)), ""))
	if text == "" || text == "none" {
		return 0, 0, nil
	}
	if m := dollars().FindStringSubmatch(text); m != nil {
		usd = positive(m[1] + m[2])
	} else if amount, ok := strings.CutSuffix(strings.TrimSuffix(text, "s"), "token"); ok {
		if dotsAsGroups().MatchString(amount) {
			return 0, 0, message.Error("task.ambiguous-amount", message.Quote(string(b), 40))
		}
		tokens = int64(math.Round(positive(strings.NewReplacer("thousand", "e3", "million", "e6", "k", "e3", "m", "e6", "万", "e4").Replace(amount))))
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

var (
	dollars  = lazy.Regexp(`^(?:(?:us\$|usd|\$)(.+?)(?:usd)?|(.+?)(?:\$|usd|dollars?|美元))$`)
	inGroups = lazy.Regexp(`^[1-9]\d{0,2}(?:(?:[,_']\d{3})+(?:\.\d+)?(?:e\d)?|(?:\.\d{3}){2,})$`)
	// 500.000 is half a million in much of Europe, and 500 elsewhere.
	dotsAsGroups = lazy.Regexp(`^\d{1,3}\.\d{3}$`)
)

// positive reads an amount, giving 0 for anything that is not one.
func positive(text string) float64 {
	if inGroups().MatchString(text) {
		if text = strings.NewReplacer(",", "", "_", "", "'", "").Replace(text); strings.Count(text, ".") > 1 {
			text = strings.ReplaceAll(text, ".", "")
		}
	}
	if v, err := strconv.ParseFloat(text, 64); err == nil && v > 0 && v < 1e15 {
		return v
	}
	return 0
}
