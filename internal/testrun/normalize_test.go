package testrun

import "testing"

func TestNormalizeRemovesWhatVaries(t *testing.T) {
	for _, pair := range [][2]string{
		{"open /home/ann/shop/services/exports/a.yml: denied", `open C:\ci\x1\services\exports\a.yml: denied`},
		{"no /home/ann/src/shop/go.mod", "no /tmp/clone2/go.mod"},
		{"no /home/runner/work/shop/shop/src/a.ts:3:4", "no /Users/bo/code/shop2/src/a.ts:31:14"},
		{"no /tmp/tmpab_cdxyz", "no /var/folders/zz/abc/T/tmpq8w7e6"},
		{"no /tmp/TestA123456/001", "no /tmp/TestA99/002"},
		{"no /tmp/tmpabcd.json", "no /tmp/tmpx1y.json"},
		{"no /tmp/run-ab12/out.csv", "no /tmp/run-zz/out.csv"},
		{"dial tcp 127.0.0.1:54321: refused", "dial tcp [::1]:41207: refused"},
		{"connect to localhost port 40001 after 0 ms", "connect to 10.0.0.7 port 10238 after 12 ms"},
		{"listen EADDRINUSE :::39001", "listen EADDRINUSE :::7342"},
		{"bind ('127.0.0.1', 50000)", "bind ('127.0.0.1', 50001)"},
		{"job 123e4567-e89b-12d3-a456-426614174000 lost", "job 00000000-aaaa-bbbb-cccc-ddddeeeeffff lost"},
		{"commit 3fa9c1d is gone", "commit 1234567 is gone"},
		{"Cart@1b6d3586 at 0xc000123456", "Cart@abcdef at 0x7f5cebaa13a0"},
		{"pid 12, goroutine 7, line 3", "pid 3456, goroutine 19, line 40"},
		{"user_id=12 orderId: ab3 order #4", "user_id=345 orderId: 9 order #77"},
		{"request req_8fK2a9Lq3 failed", "request req_Z1x9Y2w8v failed"},
		{"GET /api/users/12/cart for user 12", "GET /api/users/345/cart for user 345"},
		{"see logs/2026-01-02T03_04_05_678Z.log", "see logs/2026-11-12T13_14_15_001Z.log"},
		{"no caf\u00e9", "no cafe\u0301"},
		{"waited [5m]", "waited [7m]"},
		{"took 1.5s", "took 2m3.25s"},
		{"timeout after 30 seconds", "timeout after 5003ms"},
		{"at 2026-01-02T03:04:05.678Z", "at 2025-11-12 13:14:15 +0100"},
		{"on Mon Jan 2 15:04:05 UTC 2026", "on Tue Feb 13 01:02:03 PST 2026"},
		{"\x1b[31m‘x’  undeclared\x1b[0m\r\n", "'x' undeclared"},
	} {
		if a, b := Normalize(pair[0]), Normalize(pair[1]); a != b {
			t.Errorf("%q differs from %q", a, b)
		}
	}
}

func TestNormalizeKeepsWhatTellsFailuresApart(t *testing.T) {
	for _, pair := range [][2]string{
		{"HTTP 404", "HTTP 500"},
		{"dial tcp 127.0.0.1:5432", "dial tcp 127.0.0.1:6379"},
		{"localhost:27017", "localhost:11211"},
		{"bind ('127.0.0.1', 8000)", "bind ('127.0.0.1', 3000)"},
		{"no server on port 80", "no server on port 443"},
		{`got '\x1b[31m'`, `got '\x1b[32m'`},
		{`got "\033[1;31m"`, `got "\033[1;34m"`},
		{"no services/exports", "no services/billing"},
		{"no /home/ann/shop/services/exports/a.yml", "no /home/ann/shop/services/billing/a.yml"},
		{"no /tmp/x/services/exports", "no /tmp/x/services/billing"},
		{"GET /api/users/list", "GET /api/orders/list"},
		{"GET http://shop.test/a/index.html", "GET http://shop.test/b/index.html"},
		{"undefined: sha256sum", "undefined: sha512sum"},
		{"undefined: Int32ToUtf8", "undefined: Int64ToUtf8"},
		{"got 3 want 4", "got 2 want 4"},
		{"got 1.25", "got 1.5"},
		{"error TS2304", "error TS18048"},
		{"SQLSTATE 23505", "SQLSTATE 23503"},
		{"exit status 1", "exit status 137"},
		{"HRESULT 0x80070005", "HRESULT 0x80070002"},
		{"flags 0x10", "flags 0x20"},
		{"need v1.2.3", "need v1.2.4"},
	} {
		if class := Normalize(pair[0]); class == Normalize(pair[1]) {
			t.Errorf("%q and %q are both %q", pair[0], pair[1], class)
		}
	}
}
