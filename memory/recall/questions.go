package recall

import (
	"cmp"
	"context"
	"fmt"
	"hash/crc32"
	"slices"
	"strings"

	"stale/memory"
	"stale/memory/graph"
	"stale/memory/internal/paging"
	"stale/memory/lists"
	"stale/memory/recall/policy"
)

// QuestionRows is how many of the decisions and things that wait on a question are spelled out. All are counted.
const QuestionRows = 10

// Question is something that the policy leaves to a person.
type Question struct {
	// ID is what an answer names.
	ID    string       `json:"id"`
	Topic policy.Topic `json:"topic"`
	// Text is in Stale's own words. Yes means sound.
	Text string `json:"text"`
	// SubjectID is the id of what it is about. That is Node or Thing, unless it is evidence that is missing.
	SubjectID string        `json:"subject_id"`
	Node      *memory.Node  `json:"node,omitzero"`
	Thing     *memory.Thing `json:"thing,omitzero"`
	// Decisions holds those that wait on it directly, or did, and Things what those are about.
	Decisions      []*memory.Node  `json:"decisions"`
	DecisionsTotal int             `json:"decisions_total"`
	Things         []*memory.Thing `json:"things"`
	ThingsTotal    int             `json:"things_total"`
	Answer         *QuestionAnswer `json:"answer,omitzero"`
}

type QuestionAnswer struct {
	*memory.Act

	Sound bool `json:"sound"`
}

type QuestionQuery struct {
	memory.Page

	ID       string `json:"id"`
	Answered *bool  `json:"answered,omitzero" jsonschema:"Only those with an answer, or only those without."`
}

// QuestionList has the open questions first. It is empty while its recall is running.
type QuestionList struct {
	memory.Listing

	Questions []*Question `json:"questions"`
	// Open and Answered count all, whichever were asked for.
	Open        int   `json:"open"`
	Answered    int   `json:"answered"`
	RecallState State `json:"recall_state"`

	Recall *Recall `json:"-"`
}

// listedQuestion has a place that does not depend on the others, so that paging skips none as they are answered.
type listedQuestion struct {
	policy.Question

	place int64
}

func (s *Service) Questions(ctx context.Context, caller memory.Caller, in QuestionQuery) (*QuestionList, error) {
	return Read(ctx, s, caller, in, in.ID, func(r View) (*QuestionList, error) {
		window, err := paging.WindowOf(in.Page)
		if err != nil {
			return nil, err
		}
		open := r.File.Questions
		answered := r.AnsweredQuestions()
		list := &QuestionList{Open: len(open), Answered: len(answered), RecallState: r.Record.State, Recall: r.shown()}
		var all []listedQuestion
		for group, questions := range [][]policy.Question{open, answered} {
			if in.Answered == nil || *in.Answered == (group == 1) {
				all = append(
					all,
					lists.Map(questions, func(q policy.Question) listedQuestion { return listedQuestion{q, r.placeOf(q, group)} })...)
			}
		}
		slices.SortFunc(all, func(a, b listedQuestion) int { return cmp.Compare(a.place, b.place) })
		all, list.Listing = paging.Cut(window, all, func(q listedQuestion) int64 { return q.place })
		list.Questions = lists.Map(all, func(q listedQuestion) *Question { return r.ShowQuestion(q.Question) })
		return list, nil
	})
}

// placeOf sorts by group, then by the age of what the question is about, then by a hash of its id.
func (r View) placeOf(q policy.Question, group int) int64 {
	age := max(int64(q.Node), int64(q.Thing))
	if naming := r.Awaiting(q.ID); q.Topic == policy.OnMissing && len(naming) > 0 {
		age = int64(naming[0])
	}
	return int64(group)<<62 | age<<31 | int64(crc32.ChecksumIEEE([]byte(q.Key()))>>1)
}

// AnsweredQuestions rebuilds them from the answers, since the findings keep only those that are open.
func (r View) AnsweredQuestions() []policy.Question {
	if r.Record.State == Running || len(r.Record.Rulings.Answers) == 0 {
		return nil
	}
	nodes := map[string]graph.Seq{}
	waiting := map[string][]graph.Seq{}
	for _, node := range r.File.Nodes {
		nodes[node.ID] = node.Seq
		if r.File.Judgment(node.Seq) == nil {
			continue
		}
		waiting[policy.OnDecision.Key(node.ID)] = []graph.Seq{node.Seq}
		for _, evidence := range node.Evidence {
			key := policy.OnMissing.Key(evidence.Missing)
			if evidence.Node != 0 {
				key = policy.OnEvidence.Key(r.ID(evidence.Node))
			}
			waiting[key] = append(waiting[key], node.Seq)
		}
	}
	var questions []policy.Question
	for key := range r.Record.Rulings.Answers {
		topic, id, _ := strings.Cut(key, ":")
		question := policy.Question{Topic: policy.Topic(topic), ID: id, Decisions: waiting[key]}
		if question.Topic == policy.OnUnit {
			question.Thing = r.FindThing(id)
		} else if question.Topic != policy.OnMissing {
			question.Node = nodes[id]
		}
		questions = append(questions, question)
	}
	return questions
}

var questionTexts = map[policy.Topic]string{
	policy.OnEvidence: "%s was never verified. Is it sound?",
	policy.OnMissing:  "%s is named as evidence, and is not on record. Have you seen it, and is it sound?",
	policy.OnDecision: "The policy has nothing to measure %s by. Does that decision still stand?",
	policy.OnUnit:     "%s shares an input with something held, and no decision covers it. Is it sound?",
}

func (r View) ShowQuestion(q policy.Question) *Question {
	shown := &Question{ID: q.Key(), Topic: q.Topic, Text: fmt.Sprintf(questionTexts[q.Topic], q.ID), SubjectID: q.ID}
	var things []graph.ThingSeq
	if q.Node != 0 {
		shown.Node = r.ShowNode(q.Node)
	}
	if q.Thing != 0 {
		shown.Thing = r.ShowThing(q.Thing)
		things = append(things, q.Thing)
	}
	for _, decision := range q.Decisions {
		things = append(things, r.Relevance(decision).About...)
	}
	things = lists.SortedSet(things)
	shown.Decisions = lists.Map(lists.First(q.Decisions, QuestionRows), r.ShowNode)
	shown.DecisionsTotal = len(q.Decisions)
	shown.Things = lists.Map(lists.First(things, QuestionRows), r.ShowThing)
	shown.ThingsTotal = len(things)
	if answer, answered := r.Record.Rulings.Answers[shown.ID]; answered {
		shown.Answer = &QuestionAnswer{actOf(r.View, answer.Mark), answer.Sound}
	}
	return shown
}
