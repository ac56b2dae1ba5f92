package claim

import (
	"strings"
	"sync"
)

// class is the part that a word plays in a sentence.
type class uint8

const (
	plain class = iota // it carries meaning
	article
	auxiliary
	modal
	negation
	preposition
	condition // it opens one
	conjunction
	relative
	pause  // a comma, colon or bracket
	stop   // a semicolon
	bound  // such as "at least"
	number // once read with its unit and bound, a quantity
)

// trait is a set of facts about a word.
type trait uint32

const (
	verb      trait = 1 << iota // it is usually one
	filler                      // it tells duplicates apart, and has no bearing on a conflict
	setting                     // an environment, platform or plan
	denies                      // a verb of refusal
	permits                     // a verb of permission
	demands                     // such as "required"
	narrows                     // it restricts a requirement wherever it is added
	sole                        // it says that there is just one
	open                        // it leaves room for others beside
	leaning                     // as a subject, it stands for something that its section names
	loose                       // as a subject, it may be the project's or a part's, as with "the timeout"
	choosing                    // it only says that something was chosen
	relating                    // a small word that changes what is said, such as "before" or "without"
	valued                      // a number after it is a value, and not a name
	component                   // in a heading, it follows the name of a part of a system
	code                        // it is written as an identifier
)

// entry is what is known of a word.
type entry struct {
	class  class
	traits trait
	same   string // what it is to a duplicate, if not its stem
	sense  string // what it is to a conflict, if not the same
	axis   *axis
	pole   int
}

// lexicon holds entries by stem. A phrase has underscores for its spaces.
type lexicon struct {
	entries map[string]*entry
	openers map[string]bool // the first words of phrases
	units   map[string]unit
	numbers map[string]float64
}

var english = sync.OnceValue(func() *lexicon {
	l := &lexicon{entries: map[string]*entry{}, openers: map[string]bool{}, units: units(), numbers: numberWords()}
	l.addGrammar()
	l.addTraits()
	l.addSynonyms()
	l.addAxes()
	return l
})

// each calls f with the entry of each of words, making those that are missing.
func (l *lexicon) each(words string, f func(*entry)) {
	for w := range strings.FieldsSeq(words) {
		if first, _, ok := strings.Cut(w, "_"); ok {
			l.openers[first] = true
		}
		key := stem(w)
		if l.entries[key] == nil {
			l.entries[key] = &entry{}
		}
		f(l.entries[key])
	}
}

func (l *lexicon) addGrammar() {
	// Words between bars are the same even to a duplicate.
	for c, groups := range []string{
		article:   "the a an",
		auxiliary: "is are am be been being | was were | do does | did",
		modal: "must shall has_to have_to needs_to need_to required_to | should ought_to | will | would | may | can able_to capable_of | " +
			"allowed_to permitted_to | might | could | need_not not_have_to not_need_to not_required_to",
		negation:    "not | never | no | none | nobody no_one | neither | no_longer | unable_to",
		preposition: "of | in | on | at | to | into | onto | for | from | by | as | via | through | per | across | about | with | without | before prior_to | after | between | than | against",
		condition: "if in_case provided_that as_long_as in_the_event | when whenever | unless | while whilst | until | during | upon | " +
			"otherwise | where | since as_of",
		conjunction: "and as_well_as & | or | but | nor | and/or",
		relative:    "that which | who | whose | because | so_that",
		pause:       ", : ( ) [ ] — –",
		stop:        ";",
		bound: "at_least no_less_than no_fewer_than not_less_than minimum_of >= ≥ | at_most no_more_than not_more_than up_to maximum_of <= ≤ | " +
			"within no_later_than | more_than greater_than > | longer_than | larger_than bigger_than | higher_than | older_than | over | above | exceed | " +
			"less_than fewer_than < | shorter_than | smaller_than | lower_than | under | below | limited_to capped_at | exactly | " +
			"or_more or_later or_newer or_higher or_above or_greater | or_less or_fewer or_earlier or_older or_lower or_below",
	} {
		for group := range strings.SplitSeq(groups, "|") {
			first, _, _ := strings.Cut(strings.TrimSpace(group), " ")
			l.each(group, func(e *entry) { e.class, e.same = class(c), first })
		}
	}
}

func (l *lexicon) addTraits() {
	for t, words := range map[trait]string{
		verb: `use has have run store keep support require need allow permit deny reject accept return send write read expire
			provide contain include depend listen live go take make create delete remove add retain encrypt deploy host choose
			adopt prefer avoid enable disable prevent forbid prohibit handle hold happen occur call serve rely talk retry last
			display show validate ensure manage belong apply get give own follow migrate replace switch decide publish install
			generate receive connect become remain stay fail work mean default time_out times_out`,
		filler: `currently now still always then it its their our your his her we you they them there this these those such
			has have set_to configured_to configured_as ability capability also just simply actually please
			probably likely usually typically generally perhaps maybe possibly apparently about approximately around roughly
			total long number_of by_default equal_to provide_the_ability_to provide_the_capability_to`,
		setting: `staging production prod development dev test testing ci local locally sandbox preview qa debug nightly
			linux windows macos mac darwin unix ios android freebsd arm64 amd64 x86 wasm mobile desktop chrome firefox safari
			free paid premium pro enterprise trial eu europe usa uk asia legacy previously formerly originally initially
			weekday weekend peak off-peak`,
		denies:    "deny prohibit forbid disallow prevent reject refuse ban block avoid disable turned_off switched_off unsupported unavailable exclude",
		permits:   "allow permit let enable accept turned_on switched_on",
		demands:   "require mandatory compulsory need",
		narrows:   "only solely exclusively except excluding specific certain some partially partial limited restricted single manually without sometimes occasionally",
		sole:      "primary default main sole only official canonical preferred",
		open:      "support accept also either optionally compatible available offer provide include integrate work export import both example too additionally test",
		leaning:   "it this these those they default value option parameter argument field function method flag property setting result following above below here example command file class type module package name",
		loose:     "limit maximum minimum max min size length timeout port",
		choosing:  `use utilize we our system project application app product team current currently approach base choose adopt select pick decide decision build write implement run host deploy store keep live rely mechanism method solution handle do go make perform manage switch standardize release distribute all our_own option instead`,
		relating:  "before after with without and or",
		valued:    "port version status code level priority",
		component: "service server client api module package plugin component worker daemon library driver adapter backend frontend command endpoint gateway queue cache database app sdk cli plan tier edition mode option",
	} {
		l.each(words, func(e *entry) { e.traits |= t })
	}
}

func (l *lexicon) addSynonyms() {
	const groups = `all every each any | authentication auth authenticate authn | configuration config configure | database db datastore | repository repo |
		application app | administrator admin | display show present | keep retain retention preserve | delete remove erase purge deletion |
		store save persist | send transmit | use utilize employ | expire expiry expiration timeout time_out times_out lifetime ttl |
		notify alert inform | start begin | modify edit change | encrypt encryption | verify validate check | create generate |
		production prod | development dev | licence license | maximum max | minimum min | login log_in sign_in | respond response |
		available unavailable | support unsupported | include exclude contain | only solely exclusively | retry attempt | first_name forename | last_name surname | email e-mail`
	for group := range strings.SplitSeq(groups, "|") {
		sense := stem(strings.Fields(group)[0])
		l.each(group, func(e *entry) { e.sense = sense })
	}
}
