package english

import (
	"slices"
	"strings"
)

// A claim that does not name its subject takes one from its setting, and is worded "Acme contract / The fee is $5".

const (
	SettingMark     = " / "
	MaxSettingBytes = 120
)

// CutSetting returns a statement's setting, which may be empty, and the rest of it.
func CutSetting(text string) (setting, rest string) {
	setting, _, found := strings.Cut(text[:min(len(text), MaxSettingBytes+len(SettingMark))], SettingMark)
	if !found || setting == "" || !Capitalised(setting) && !IsDigit(setting[0]) {
		return "", text
	}
	rest = text[len(setting)+len(SettingMark):]
	// In "We sold 1,500 / day" the mark is a part of the sentence.
	grammar := slices.ContainsFunc(ReadTerms(setting), func(t Term) bool {
		return t.Role == Is || t.Role == was || t.Role == has || t.Role == Will || t.Role == colon || t.IsPastForm()
	})
	if grammar || !strings.Contains(rest, " ") && !strings.Contains(rest, ":") {
		return "", text
	}
	return setting, rest
}

func WithSetting(setting, content string) string {
	if setting == "" {
		return content
	}
	return setting + SettingMark + content
}

// NamesIn returns the terms of a title that tell its subject from others: "Acme" in "Acme price list, May 2027 (v2)".
// Titles are capitalised at will, so any word that is not a usual one counts as a name.
func NamesIn(title string) []Term {
	var names []Term
	for _, t := range ReadTerms(strings.ToLower(title)) {
		usual := t.Sense != Sense{} || Known().Usual[t.Key] || len(t.Text) < 2
		version := t.Kind == Code && t.Text[0] == 'v' || t.Kind == Number && len(t.Key) < 3 && !t.Label
		if t.Role != "" || t.Kind == Word && usual || version || t.Kind > Number || t.Kind == Period {
			continue
		}
		if t.Kind == Word {
			t.Kind = Name
		}
		t.Label = t.Kind == Number
		t.InTopic, t.InSetting, t.Opens = true, true, len(names) == 0
		names = append(names, t)
	}
	return names
}
