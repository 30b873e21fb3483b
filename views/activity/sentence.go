package activity

import (
	"bytes"
	"cmp"
	"strings"

	"stale/memory"
	"stale/memory/controls"
	"stale/memory/firewall"
	"stale/memory/graph"
	"stale/memory/importer"
	"stale/memory/nodes"
	"stale/memory/omissions"
	"stale/memory/recall"
	"stale/memory/reconcile"
	"stale/memory/repair"
	"stale/memory/reports"
	"stale/memory/runs"
	"stale/memory/things"
	"stale/memory/trust"
	"stale/views/parts"
	"stale/views/ui"
)

// phrase is part of a sentence: Stale's own words, or a user's, which may be a link.
type phrase struct {
	words, href string
	users       bool
}

const maxWords = 100

func own(words string) phrase { return phrase{words: words} }

func link(words, href string) phrase { return phrase{parts.Label(words, maxWords), href, true} }

var wordings = map[memory.Verb]string{
	reconcile.VerbWithdrawn:   "took in an edit or deletion of",
	nodes.VerbExpired:         "noted the expiry of",
	reconcile.VerbTookEffect:  "noted the start of",
	trust.VerbLifetimeSet:     "set the lifetime of the facts of",
	memory.VerbProposed:       "proposed",
	memory.VerbExecuted:       "carried out",
	firewall.VerbGuarded:      "passed the guard with",
	firewall.VerbSucceeded:    "reported the success of",
	firewall.VerbFailed:       "reported the failure of",
	runs.VerbRecordChanged:    "read a record again, which is now",
	omissions.VerbNoted:       "left a source out of an action:",
	runs.VerbExposed:          "wrote after reading untrusted text, noted as",
	controls.VerbChanged:      "changed the controls of",
	memory.VerbRevoked:        "revoked the approval of",
	memory.VerbHandled:        "handled the follow-up on",
	repair.VerbRecheckUndone:  "undid the recheck of",
	memory.VerbRegistered:     "registered the source",
	memory.VerbSourceErased:   "erased all that was said by",
	memory.VerbDistrusted:     "stopped trusting",
	memory.VerbReviewFiled:    "asked to",
	memory.VerbReviewApproved: "approved the request to",
	memory.VerbReviewRejected: "rejected the request to",
	memory.VerbReviewKept:     "kept both facts, when asked to",
	memory.VerbReviewUndone:   "undid the decision on the request to",
	memory.VerbReviewWoken:    "woke the request to",
}

// pastTense returns what a verb says was done, such as "added" for member.added.
func pastTense(verb memory.Verb) string {
	_, done, _ := strings.Cut(string(verb), ".")
	return spaced.Replace(done)
}

var spaced = strings.NewReplacer("_", " ", "-", " ", ".", " ")

// predicate returns the part of an entry's sentence that follows the name of whoever did it.
func predicate(w ui.Workspace, d reports.ActivityRow) []phrase {
	verb := own(cmp.Or(wordings[d.Verb], pastTense(d.Verb)))
	var phrases []phrase
	switch {
	case d.Verb == importer.VerbImported:
		return []phrase{own("imported " + ui.Plural(d.Count, "record"))}
	case d.Verb == memory.VerbTextExpired:
		return []phrase{own("erased the text of " + ui.Plural(d.Count, "old record"))}
	case d.Verb == memory.VerbContinued:
		return []phrase{own("continued the large change of revision " + d.Subject)}
	case d.Verb == importer.VerbImportUndone:
		return []phrase{own("undid the import of revision " + d.Subject)}
	case d.Verb == things.VerbEdited:
		return []phrase{own("edited"), link(d.Subject, parts.ThingPage(w, d.Subject))}
	case d.Verb == things.VerbFlowRemoved:
		return []phrase{own("removed a flow out of"), link(d.Subject, parts.ThingPage(w, d.Subject))}
	case d.Verb.Noun() == "recall":
		return inRecall(w, d)
	case d.Item != nil:
		phrases = request(w, d)
	case d.Standing != nil && d.Node != nil:
		phrases = append(onNode(w, d, verb), own("under the standing approval"), standingLink(w, d.Standing))
	case d.Standing != nil:
		phrases = []phrase{own(pastTense(d.Verb) + " the standing approval"), standingLink(w, d.Standing)}
	case d.Verb == controls.VerbChanged:
		return []phrase{verb, link(d.Subject, parts.ToolPath(w, d.Subject))}
	case d.Verb.Noun() == "message":
		return onMessages(w, d, verb)
	case d.Node != nil:
		phrases = onNode(w, d, verb)
	case d.Source != nil && d.Verb.Noun() == "source":
		phrases = []phrase{verb, sourceLink(w, d.Source)}
	default:
		phrases = inGeneral(w, d)
	}
	if d.Count > 1 {
		phrases = append(phrases, own("and "+ui.Number(d.Count-1)+" more"))
	}
	return phrases
}

var recallWordings = map[memory.Verb]string{
	recall.VerbMarked:           "marked what is suspect in",
	recall.VerbDispatched:       "applied the verdicts of",
	recall.VerbAnswered:         "answered a question of",
	memory.VerbRecallErased:     "erased the notes of",
	recall.VerbHeld:             "raised a hold in",
	recall.VerbNoticeAddedTo:    "changed the wording of a notice of",
	recall.VerbNoticeApproved:   "approved a notice of",
	recall.VerbNoticeDismissed:  "dismissed a notice of",
	recall.VerbMocked:           "ran the mock",
	recall.VerbNoticeSent:       "sent a notice of",
	recall.VerbNoticeDownloaded: "downloaded a notice of",
}

// byStale reports whether an entry is Stale's own work, in the name of the person who set it going.
func byStale(d reports.ActivityRow) bool {
	return d.Verb == recall.VerbMarked || d.Verb == recall.VerbDispatched || d.Verb == recall.VerbNoticeSent
}

func inRecall(w ui.Workspace, d reports.ActivityRow) []phrase {
	verb := cmp.Or(recallWordings[d.Verb], pastTense(d.Verb))
	if d.Verb == recall.VerbLifted {
		verb = "lifted " + ui.Plural(d.Count, "hold") + " of"
	}
	return []phrase{own(verb), link(d.Subject, parts.RecallPath(w, d.Subject))}
}

func onNode(w ui.Workspace, d reports.ActivityRow, verb phrase) []phrase {
	switch {
	case d.Verb == memory.VerbRemembered:
		verb = own("recorded the " + string(d.Node.Kind))
	case (d.Verb == firewall.VerbSucceeded || d.Verb == firewall.VerbFailed) && d.Node.ExternalRef != "":
		return []phrase{verb, nodeLink(w, d.Node), own("with the reference"), link(d.Node.ExternalRef, "")}
	case d.Verb == memory.VerbErased:
		return []phrase{own("erased the " + string(d.Node.Kind)), link(d.Node.ID, parts.PathOf(w, d.Node))}
	case d.Old != nil && !bytes.Equal(d.Old.Payload, d.Node.Payload):
		verb = own("changed the call of")
	case d.Old == nil || d.Old.Content == d.Node.Content:
	case d.Verb == memory.VerbReplaced:
		return []phrase{verb, nodeLink(w, d.Old), own("with"), nodeLink(w, d.Node)}
	case d.Verb == memory.VerbCorrected:
		return []phrase{verb, nodeLink(w, d.Old), own("to"), nodeLink(w, d.Node)}
	case d.Node.Kind != graph.Fact:
		return []phrase{own("reworded"), nodeLink(w, d.Old), own("as"), nodeLink(w, d.Node)}
	}
	return []phrase{verb, nodeLink(w, d.Node)}
}

func request(w ui.Workspace, d reports.ActivityRow) []phrase {
	item := parts.ReviewPath(w, d.About)
	phrases := []phrase{
		{words: cmp.Or(wordings[d.Verb], pastTense(d.Verb)+" the request to"), href: item},
		own(string(d.Item.Kind)),
	}
	if d.Item.Kind == memory.ItemAdd {
		return append(phrases, link(d.Item.Content, item))
	}
	if d.Node == nil {
		return append(phrases, sourceLink(w, d.Source))
	}
	phrases = append(phrases, nodeLink(w, d.Node))
	if d.Item.Content != "" {
		phrases = append(phrases, own("with"), link(d.Item.Content, item))
	}
	return phrases
}

// madeFor holds the kinds of thing whose entries name the person or agent that the thing was made for.
var madeFor = map[string]string{"key": "a key for", "invitation": "an invitation for"}

// inGeneral words any verb of the form noun.done: member.added becomes "added the member".
func inGeneral(w ui.Workspace, d reports.ActivityRow) []phrase {
	noun := d.Verb.Noun()
	done := pastTense(d.Verb)
	phrases := []phrase{own(done + " " + cmp.Or(madeFor[noun], "the "+spaced.Replace(noun)))}
	if done == "" {
		phrases[0] = own("recorded “" + string(d.Verb) + "”")
	}
	switch {
	case d.Source != nil:
		return append(phrases, sourceLink(w, d.Source))
	case d.Subject != "":
		return append(phrases, link(d.Subject, ""))
	default:
		return phrases
	}
}

func nodeLink(w ui.Workspace, n *memory.Node) phrase { return link(n.Content, parts.PathOf(w, n)) }

func standingLink(w ui.Workspace, a *memory.StandingApproval) phrase {
	return link(a.Name, parts.StandingPath(w, a.ID))
}

func sourceLink(w ui.Workspace, s *memory.Source) phrase {
	return link(s.Name, parts.SourcePath(w, s.ID))
}
