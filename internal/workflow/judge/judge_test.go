package judge

import (
	"testing"

	"annals/internal/gate"
)

func TestFindingsShareAHeadingAndARepair(t *testing.T) {
	got := DescribeFindings([]gate.Finding{
		{Message: "`pytest` failed:\ntest_sum", Repair: "mend it"},
		{Message: "`pytest` failed:\ntest_tax\nwrong", Repair: "mend it"},
		{Message: "`make lint` ran no test", Repair: "write one"},
	}, "")
	const want = "`pytest` failed:\n  test_sum\n  test_tax\n  wrong\n  → mend it\n`make lint` ran no test\n  → write one\n"
	if got != want {
		t.Errorf("got:\n%s\nwant:\n%s", got, want)
	}
}
