package lab

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"gselab/switchd"
	"gselab/switchd/config/document"
	"gselab/switchd/units"
)

// CommentedYAML is ResolvedYAML with a comment after each auto, which says what that comes to,
// and after each ratio whose mechanism says what size or time it stands for.
func (l *Lab) CommentedYAML() []byte {
	if l.survey == nil {
		return l.ResolvedYAML()
	}
	values, settings := make([]map[string]string, len(l.Schemes)), make([]map[string]string, len(l.Schemes))
	for i := range l.Schemes {
		values[i], settings[i] = l.Automatic(&l.Schemes[i]), document.Scalars(l.Schemes[i].Settings)
	}
	return document.EncodeWithComments(l.resolved(), func(path, value string) string {
		key, heirs := l.heirsOf(path)
		if value != document.Auto && !isAdded(key) {
			return ""
		}
		var texts []string
		users := map[string][]string{}
		for _, i := range heirs {
			if text, used := values[i][key]; used && (!isAdded(key) || settings[i][key] == value) {
				if users[text] == nil {
					texts = append(texts, text)
				}
				users[text] = append(users[text], l.Schemes[i].Name)
			}
		}
		switch {
		case texts == nil && isAdded(key):
			return "" // its mechanism need not tell
		case texts == nil:
			return "not used"
		case len(users[texts[0]]) == len(heirs):
			return texts[0]
		}
		for i, text := range texts {
			texts[i] = strings.Join(users[text], ", ") + ": " + text
		}
		return strings.Join(texts, "; ")
	})
}

// Automatic says, by key, what each auto or ratio of a scheme comes to.
func (l *Lab) Automatic(s *Scheme) map[string]string {
	values := map[string]string{}
	if l.survey != nil {
		for _, a := range l.survey.Automatic(l.deviceSettings(s)) {
			if ratio, known := values[a.Key]; known {
				values[a.Key] = ratio + " (" + describeRange(a) + ")"
			} else {
				values[a.Key] = describeRange(a)
			}
		}
	}
	return values
}

// MostAutomatic returns, by key, the most that each auto of a scheme comes to on any port or path. A ratio is given as a number.
func (l *Lab) MostAutomatic(s *Scheme) map[string]any {
	values := map[string]any{}
	if l.survey != nil {
		for _, a := range slices.Backward(l.survey.Automatic(l.deviceSettings(s))) {
			values[a.Key] = a.Most
		}
	}
	return values
}

// PathScale returns the highest rate and the longest idle round trip among the paths of the traffic. It is the same for
// every scheme, as it takes the settings that they share. Both are zero if the lab is too large to route.
func (l *Lab) PathScale() (units.Rate, units.Time) {
	if l.survey == nil {
		return 0, 0
	}
	rate, roundTrip := l.survey.Scale(&l.file.Shared)
	if l.realTime != nil {
		// Settings are written for the lab at full speed.
		return units.Rate(float64(rate) * l.realTime.Divisor), units.Time(float64(roundTrip) / l.realTime.Divisor)
	}
	return rate, roundTrip
}

// heirsOf returns the setting at a path of the resolved lab, and the indices of the schemes that may take it from there.
func (l *Lab) heirsOf(path string) (key string, heirs []int) {
	inEntry, isInEntry := strings.CutPrefix(path, "schemes.")
	if !isInEntry {
		for i := range l.Schemes {
			heirs = append(heirs, i)
		}
		return path, heirs
	}
	index, key, _ := strings.Cut(inEntry, ".")
	own, _ := strconv.Atoi(index)
	heirs = []int{own}
	for i := own + 1; i < len(l.Schemes); i++ {
		if l.Schemes[i].preset == l.Schemes[own].Name {
			heirs = append(heirs, i)
		}
	}
	return key, heirs
}

func describeRange(a switchd.Automatic) string {
	return strings.Join(slices.Compact([]string{rounded(a.Least), rounded(a.Most)}), " to ")
}

func rounded(quantity any) string {
	switch q := quantity.(type) {
	case units.Time:
		quantity = units.Round(q)
	case units.Bytes:
		quantity = units.Round(q)
	case units.Rate:
		quantity = units.Round(q)
	}
	return fmt.Sprint(quantity)
}
