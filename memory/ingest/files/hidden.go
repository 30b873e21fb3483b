package files

import (
	"cmp"
	"context"
	"regexp"
	"slices"
	"strings"

	"github.com/andybalholm/cascadia"
	"github.com/tdewolff/parse/v2"
	"github.com/tdewolff/parse/v2/css"
	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

// unread are the elements whose text a reader does not see, or sees struck out, or takes for a control.
var unread = []atom.Atom{
	atom.Head,
	atom.Title,
	atom.Script,
	atom.Style,
	atom.Template,
	atom.Noscript,
	atom.Noembed,
	atom.Noframes,
	atom.Iframe,
	atom.Object,
	atom.Svg,
	atom.Canvas,
	atom.Audio,
	atom.Video,
	atom.Select,
	atom.Datalist,
	atom.Textarea,
	atom.Button,
	atom.Nav,
	atom.Dialog,
	atom.Del,
	atom.S,
	atom.Strike,
}

// dropHidden removes what a person would not have seen, which is where text meant for a machine is put.
func dropHidden(ctx context.Context, root *html.Node) error {
	var sheet stylesheet
	nodes := 0
	for node := range root.Descendants() {
		nodes++
		if node.DataAtom == atom.Style && !strings.Contains(attribute(node, "media"), "print") {
			sheet = append(sheet, parseRules(preformatted(node))...)
		}
	}
	if len(sheet)*nodes > 500_000_000 {
		return tooLarge("The file has too many style rules for a page of its length.")
	}
	slices.SortStableFunc(sheet, func(a, b rule) int {
		first := a.selector.Specificity()
		second := b.selector.Specificity()
		return slices.Compare(first[:], second[:])
	})
	return sheet.prune(ctx, root, ink{colour: "#000000", paper: "#ffffff"})
}

type (
	declaration struct{ property, value string }
	rule        struct {
		selector     cascadia.Sel
		declarations []declaration
	}
	// stylesheet holds its weakest rule first.
	stylesheet []rule
	// ink holds the styles that text inherits, which an element inside may set again.
	ink struct {
		colour, paper   string
		tiny, invisible bool
	}
)

func (sheet stylesheet) prune(ctx context.Context, parent *html.Node, inherited ink) error {
	for _, node := range slices.Collect(parent.ChildNodes()) {
		if ctx.Err() != nil {
			return context.Cause(ctx)
		}
		if node.Type != html.ElementNode {
			if node.Type != html.TextNode {
				parent.RemoveChild(node)
			} else if inherited.tiny || inherited.invisible || inherited.colour == inherited.paper || inherited.colour == "transparent" {
				node.Data = " "
			}
			continue
		}
		style := sheet.styleOf(node)
		if _, hidden := lookUpAttribute(node, "hidden"); hidden || slices.Contains(unread, node.DataAtom) || style.hides() {
			// An emptied cell keeps its place, so that the rest stay under their headers.
			for node.FirstChild != nil {
				node.RemoveChild(node.FirstChild)
			}
		} else if err := sheet.prune(ctx, node, style.apply(inherited)); err != nil {
			return err
		}
	}
	return nil
}

// style holds the value of each property that is set on an element.
type style map[string]string

func (sheet stylesheet) styleOf(node *html.Node) style {
	var all []declaration
	for _, a := range node.Attr {
		switch a.Key {
		case "color":
			all = append(all, declaration{"color", strings.ToLower(a.Val)})
		case "bgcolor", "background":
			all = append(all, declaration{"background", strings.ToLower(a.Val)})
		}
	}
	for _, r := range sheet {
		if r.selector.Match(node) {
			all = append(all, r.declarations...)
		}
	}
	if inline := attribute(node, "style"); inline != "" {
		all = append(all, parseDeclarations(css.NewParser(parse.NewInputString(inline), true))...)
	}
	found := style{}
	important := map[string]bool{}
	for _, d := range all {
		if value, strong := strings.CutSuffix(d.value, "!important"); strong || !important[d.property] {
			found[d.property] = value
			important[d.property] = strong
		}
	}
	return found
}

var (
	nothing    = regexp.MustCompile(`^(?:0*\.?0+[a-z%]*|0?\.0\d*(?:r?em)?|(?:[012]|[012]?\.\d+)p[xt])$`)
	offScreen  = regexp.MustCompile(`^-\d{3,}`)
	seeThrough = regexp.MustCompile(`^(?:rgba|hsla)\(.*[,/]0(?:\.0+)?\)$`)
	shortHex   = regexp.MustCompile(`^#(\w)(\w)(\w)$`)
)

func (s style) hides() bool {
	matches := func(pattern *regexp.Regexp, properties ...string) bool {
		return slices.ContainsFunc(
			properties, func(property string) bool { return s[property] != "" && pattern.MatchString(s[property]) },
		)
	}
	return s["display"] == "none" || strings.Contains(s["text-decoration"]+s["text-decoration-line"], "line-through") ||
		matches(nothing, "opacity") || matches(offScreen, "left", "top", "text-indent", "margin-left") ||
		s["overflow"] == "hidden" && matches(nothing, "height", "max-height", "width", "max-width")
}

func (s style) apply(text ink) ink {
	if size := s["font-size"]; size != "" &&
		(!text.tiny || !strings.HasSuffix(size, "em") && !strings.HasSuffix(size, "%")) {
		text.tiny = nothing.MatchString(size)
	}
	if visibility := s["visibility"]; visibility == "visible" || visibility == "hidden" || visibility == "collapse" {
		text.invisible = visibility != "visible"
	}
	if colour := colourOf(s["color"]); colour != "" {
		text.colour = colour
	}
	paper := colourOf(cmp.Or(s["background-image"], s["background-color"], s["background"]))
	if paper != "" && paper != "transparent" {
		text.paper = paper
	}
	return text
}

func colourOf(value string) string {
	switch {
	case value == "" || value == "inherit" || value == "initial" || value == "none":
		return ""
	case value == "white" || value == "rgb(255,255,255)":
		return "#ffffff"
	case value == "black" || value == "rgb(0,0,0)":
		return "#000000"
	case seeThrough.MatchString(value):
		return "transparent"
	}
	return shortHex.ReplaceAllString(value, "#$1$1$2$2$3$3")
}

// parseRules leaves out rules that hold only sometimes (in @media, on :hover), and selectors so
// long that matching them could take exponential time.
func parseRules(source string) (rules []rule) {
	parser := css.NewParser(parse.NewInputString(source), false)
	depth := 0
	for {
		switch grammar, _, _ := parser.Next(); grammar {
		case css.ErrorGrammar:
			if !parser.HasParseError() {
				return rules
			}
		case css.BeginAtRuleGrammar:
			depth++
		case css.EndAtRuleGrammar:
			depth--
		case css.BeginRulesetGrammar:
			selectors := joinTokens(parser.Values())
			declarations := parseDeclarations(parser)
			for text := range strings.SplitSeq(selectors, ",") {
				if depth > 0 || len(declarations) == 0 || strings.ContainsAny(text, ":~") || len(strings.Fields(text)) > 3 {
					continue
				}
				if selector, err := cascadia.Parse(text); err == nil {
					rules = append(rules, rule{selector, declarations})
				}
			}
		default:
		}
	}
}

var visualProperty = regexp.MustCompile(
	`^(?:display|visibility|opacity|overflow|color|font-size|left|top|margin-left|text-(?:indent|decoration|decoration-line)|(?:max-)?(?:height|width)|background(?:-color|-image)?)$`,
)

func parseDeclarations(parser *css.Parser) (declarations []declaration) {
	for {
		grammar, _, property := parser.Next()
		switch {
		case grammar == css.EndRulesetGrammar, grammar == css.ErrorGrammar && !parser.HasParseError():
			return declarations
		case grammar == css.DeclarationGrammar && visualProperty.Match(property):
			value := strings.ToLower(strings.Join(strings.Fields(joinTokens(parser.Values())), ""))
			declarations = append(declarations, declaration{string(property), value})
		}
	}
}

func joinTokens(tokens []css.Token) string {
	var text strings.Builder
	for _, token := range tokens {
		text.Write(token.Data)
	}
	return text.String()
}
