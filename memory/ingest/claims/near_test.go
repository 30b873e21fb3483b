package claims_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"stale/memory/ingest/claims"
	"stale/memory/meaning/meaningtest"
)

// judged is relation with the local models.
func judged(t *testing.T, fact, said string) claims.Relation {
	t.Helper()
	rules := claims.Rules{Meaning: meaningtest.Models(t)}
	match, err := rules.Reconcile(t.Context(), claims.Claim{Content: said}, foundFor(said, fact))
	require.NoError(t, err)
	return match.Relation
}

// eachMessagePair requires that two one-claim messages, sent on the same day, relate as wanted.
func eachMessagePair(t *testing.T, want claims.Relation, lines string) {
	t.Helper()
	eachPair(lines, func(first, second string) {
		fact := claims.Extract(claims.Message{Text: first, SentAt: wednesday})
		said := claims.Extract(claims.Message{Text: second, SentAt: wednesday})
		require.Len(t, fact, 1, first)
		require.Len(t, said, 1, second)
		assert.Equal(t, want, judged(t, fact[0].Content, said[0].Content), "%s | %s", first, second)
	})
}

func TestAChangeInOtherWordsGoesToAPerson(t *testing.T) {
	eachMessagePair(t, claims.Conflict, `
		The budget is $40,000 | finance bumped the budget up to $45,000
		The Harlow lease costs $6,200 per month. | The landlord is putting the Harlow rent up to $6,900.
		The Dover warehouse holds 5,000 pallets. | Dover can take 7,500 pallets.
		The Yarrowfield trial is recruiting 240 patients. | Yarrowfield will now enrol 300.
		Quillon's payment terms are net 30. | Quillon have agreed to give us 60 days to pay.
		The commission rate is 6%. | Reps will earn 7.5% commission.
		Delivery is on 15 January | it'll ship on 22 January
		The on-call engineer this week is Priya. | Marco is on call this week.
		Priya is on call this week. | The on-call engineer this week is Marco.
		There is a deploy freeze until Friday. | The freeze has been lifted.
		We are freezing all deploys for the holidays. | Deploy freeze lifted.
		A deploy freeze is in place until 8 January. | We have lifted the deploy freeze.
		There is a hiring freeze across engineering. | The hiring freeze is no longer in effect.
		We have a strike at the Leeds depot. | The strike was called off last night.
		There is a deploy freeze until Friday. | The deploy freeze has been lifted.
		The deploy freeze is in effect. | The deploy freeze has been lifted.
		A deploy freeze starts on 20 December. | The deploy freeze is over.
		We are in a deploy freeze. | The deploy freeze has ended.
		Deploys are frozen until Monday. | The deploy freeze has been lifted.
		The offsite is on 4 May in Lisbon. | The offsite has been called off.
		There is an outage in the EU region. | The EU outage is resolved.
		Ticket OPS-4 was fixed on Monday. | OPS-4 has been reopened.
		The Acme account is on credit hold. | The credit hold on Acme has been removed.
		Priya is on call this week. | Marco is on call this week.
		Priya is on call. | Marco is on call now.
		Priya is on duty tonight. | Marco is on duty tonight.
		Priya is in charge of payroll. | Marco is in charge of payroll.
		Priya is responsible for the audit. | Marco is responsible for the audit.
		Priya is release captain. | Marco is release captain.
		Priya handles the Acme renewal. | Marco handles the Acme renewal.
		Priya is on call this week. | Marco is covering on call this week.
		Priya is running the retro. | Marco is running the retro.
		Ship the Vega order on Friday. | Do not ship the Vega order.
		Ship the Vega order. | Do not ship the Vega order.
		Please ship the Vega order today. | Please don't ship the Vega order.
		The Vega order ships on Friday. | Do not ship the Vega order.
		Go ahead and pay invoice INV-9. | Don't pay invoice INV-9.
		Do not ship the Vega order. | Ship the Vega order.
		Ship the Vega order on Friday. | Hold the Vega order.
		Ship the Vega order on Friday. | Cancel the Vega order.
		Pay the Swiftline invoice by Friday. | Stop paying Swiftline.
		We have approval to ship the Vega order. | Hold off on shipping the Vega order.
		The staging database is read-only. | The staging database is writable again.
		Lena is on leave until March. | Lena is back.
		Lena works in the Berlin office. | Lena has transferred to Madrid.
		Tom is our contact at Acme. | Tom has left Acme.
		Widget X is in stock. | Widget X is sold out.
		The Acme contract is unsigned. | Acme signed the contract.
		We are waiting for legal to approve the Acme contract. | Legal approved the Acme contract.
		The budget for the Tamarack Library roof is $184,000. | Trustees put another $30,000 into the Tamarack roof.
		Oskar is a junior analyst. | Congratulations to Oskar on his promotion to senior analyst!
		Invoices go to ap@globex.example. | Please send invoices to billing@globex.example from now on.
		Orders go to https://shop.example/a. | Place orders at https://portal.example/b from now on.
		The build is broken. | The build is fixed.
		Refunds need a manager's approval. | Refunds can be issued without approval.
		We use Zoom for customer calls. | We switched to Teams for customer calls.
		The Q3 budget is approved. | The Q3 budget has been put on hold.
		Acme gets a 10% discount. | We withdrew Acme's discount.
		The workshop is in room 4. | The workshop will be remote.
		Sam has admin access to production. | Sam's admin access was revoked.
		The shipment is stuck in customs. | The shipment has cleared customs.
		The backend role is open. | We filled the backend role.
		Standup is every day at 9am. | No more standup.
		The API key expires on 1 June. | We rotated the API key.
		Globex owes us $4,000. | Globex has paid in full.
		The Orion project is on track. | The Orion project is at risk.
		Use the blue template for invoices. | Use the green template for invoices from now on.
		Send invoices to ap@acme.com. | Send invoices to billing@acme.com instead.
		The launch is on 4 May. | We cancelled the launch.
		Acme is on the Pro plan. | Acme downgraded to Basic.
		Dana is attending the summit. | Dana can't make the summit.
		We will ship the Vega order to Denver on Monday by air freight. | Do not ship the Vega order until QA signs off.
		Dana approved shipping the Vega order from the Reno warehouse. | Do not ship the Vega order.
		The Vega order is cleared to ship on Monday. | Do not ship the Vega order.
		No deploys this week, the deploy freeze runs until Friday. | Good news, the deploy freeze has been lifted as of today.
		The deploy freeze has been lifted. | There is a deploy freeze until Friday.
		Priya is on-call this week. | Marco is on call.`)
}

func TestAnotherThingsEndOrAnotherDutyIsAdded(t *testing.T) {
	eachMessagePair(t, claims.Add, `
		The Q1 sales target for Brisling is £400,000. | We've lowered Brisling's Q2 target to £360,000.
		Wendle received a £50,000 grant for 2025. | The council has cut Wendle's grant to £35,000 for 2026.
		The price of Widget is $5. | The price of Widget Pro is $9.
		Acme has 140 seats. | The support plan of Acme includes 440 hours.
		The sale price of Widget is $4. | The price of Widget is $5.
		The owner of Acme is Priya. | Marco is the owner of Globex.
		The Acme contract is worth $50,000. | The Acme contract ends on 4 May.
		The Acme contract is worth $50,000. | The Acme contract will expire in June.
		The audit is led by Priya. | The audit is due at the end of May.
		The budget is owned by Priya. | The budget is over $5,000.
		Acme has 40 seats | We fixed the Acme export
		Acme's renewal price is $9,000 per year. | The credit limit for Acme is $24,000.
		Acme's renewal price is $9,000 per year. | Acme pays within 30 days.
		Solhogan has 155 seats. | Solmigan has 140 seats.
		Acme pays within 55 days. | Globex pays within 40 days.
		The warehouse is in Reno. | The warehouse closes at 6pm.
		https://git.example.com/acme/billing/commit/07c33a608723f8ea adds the installer. | https://git.example.com/acme/billing/commit/0c763fd887181f99 removes a slow test.
		The setup fee is $1,500. | The cancellation fee is $300.
		The deploy script is in the tools folder. | The deploy freeze has been lifted.
		Priya is on call this week. | Marco is on call next week.
		Priya is on leave this week. | Marco is on leave this week.
		Priya is attending the summit. | Marco is attending the summit.
		Priya is in Berlin. | Marco is in Berlin.
		Ship order 4471 on Friday. | Cancel order 4472.
		The deploy freeze is in effect. | The hiring freeze has been lifted.
		The EU outage began at 9am. | The US outage is resolved.
		Priya is on call for search. | Marco is on call for payments.
		Priya handles the Acme renewal. | Marco handles the Globex renewal.
		Priya is a manager. | Marco is a manager.`)
}
