package playground

import (
	"cmp"
	"regexp"
	"strings"

	"github.com/yuin/goldmark-emoji/definition"
)

const shortcodePattern = `:[a-z0-9_+-]+:`

var shortcode = regexp.MustCompile(shortcodePattern)

// withEmoji replaces the shortcodes in text. Unknown ones stay, as they do in Slack.
func withEmoji(text string) string {
	return shortcode.ReplaceAllStringFunc(text, func(code string) string {
		name := strings.Trim(code, ":")
		for _, candidate := range []string{name, gitHubName(name)} {
			if e, ok := definition.Github().Get(candidate); ok && e.IsUnicode() {
				return string(e.Unicode)
			}
		}
		return code
	})
}

// gitHubName turns a name that only Slack uses into the one in the emoji table, which is GitHub's.
func gitHubName(name string) string {
	irregular := map[string]string{
		"double_vertical_bar": "pause_button", "black_square_for_stop": "stop_button", "octagonal_sign": "stop_sign",
		"lower_left_fountain_pen": "fountain_pen", "lower_left_paintbrush": "paintbrush", "lower_left_ballpoint_pen": "pen",
		"sleuth_or_spy": "detective", "spiral_calendar_pad": "spiral_calendar", "spiral_note_pad": "spiral_notepad",
		"female-detective": "female_detective", "male-detective": "male_detective", "scales": "balance_scale",
	}
	regular := strings.NewReplacer("female-", "woman_", "male-", "man_", "large_", "", "_face", "", "-", "_")
	return cmp.Or(irregular[name], regular.Replace(name))
}
