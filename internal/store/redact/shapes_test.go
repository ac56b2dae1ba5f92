package redact

import (
	"math/rand/v2"
	"strings"
	"testing"
)

// passwordShapes hold a password at §, in ways so plain that even a weak one must go.
var passwordShapes = []string{
	// XML
	"<password>§</password>", "<wsse:Password Type=\"text\">§</wsse:Password>", "<db.password>\n  §\n</db.password>",
	"<password><![CDATA[§]]></password>", `<entry key="db.password">§</entry>`, `<add key="DbPassword" value="§" />`,
	`<property name="hibernate.connection.password" value="§"/>`, "<name>fs.password</name>\n<value>§</value>",
	"<key>Password</key>\n\t<string>§</string>", `<input value="§" name="password">`, `<password value="§"/>`,
	// Pairs
	"- name: DB_PASSWORD\n  value: §", "- name: \"DB_PASSWORD\"\r\n  value: '§'", `{"name": "DB_PASSWORD", "value": "§"}`,
	`{"value":"§","key":"password"}`, `{"Name": "/prod/db/password", "Type": "SecureString", "Value": "§"}`, "- value: §\n  name: DB_PASSWORD",
	"ParameterKey=DBPassword,ParameterValue=§", "put-parameter --name db_password --value §", "variable \"db_password\" {\n  default = \"§\"\n}",
	"password: |\n  §\n", "Password:\n§", "| password | § |", "[password] => §", "DB_PASSWORD_PROD=§", "pass: '§'", "bindpw §", "password    §",
	// Code
	`setPassword("§")`, `define('DB_PASSWORD', '§');`, `["--password", "§"]`, `password: str = "§"`, `var dbPassword string = "§"`,
	`process.env.DB_PASSWORD || "§"`, `os.getenv("DB_PASSWORD", "§")`, "${DB_PASSWORD:-§}", "DB_PASSWORD ?= §",
	// SQL
	"CREATE USER app WITH PASSWORD '§';", "alter role app encrypted password '§'", "CREATE USER 'a'@'%' IDENTIFIED BY '§';",
	"ALTER USER a IDENTIFIED WITH mysql_native_password BY '§'", "CREATE USER a IDENTIFIED BY §;", "SET PASSWORD = PASSWORD('§')",
	// Commands and settings
	"machine example.com login bob password §", "ENV DB_PASSWORD §", "requirepass §", "keytool -list -storepass §", "Connect -Password \"§\"",
	"curl -u admin:§ https://example.com", "curl -s --user 'admin:§' example.com", "mysql -u root -p§ shop", "mysqldump -p'§' shop",
	"sshpass -p § ssh host", "docker login -u bob -p § registry", "redis-cli -h db -a § ping", "sqlcmd -U sa -P §", "ldapsearch -x -w §",
	"mongosh -u a -p §", "openssl rsa -passin pass:§", "smbclient //h/s -U bob%§", "htpasswd -bc users bob §", "unzip -P § a.zip",
	"echo § | docker login --password-stdin", "echo 'bob:§' | chpasswd", "gh secret set DEPLOY --body §", "the password is §.",
	// Connection strings
	"app:§@tcp(db:3306)/shop", "DSN=app:§@db.internal:5432/shop", "jdbc:oracle:thin:scott/§@db:1521:x", "sqlplus scott/§@orcl", "db:5432:shop:app:§",
	"BASIC_AUTH=admin:§", "credentials: admin/§",
	// Strings with a prefix, and other operators
	`password = b'§'`, `password = @"§";`, `password = """§"""`, `password := []byte("§")`, "WITH PASSWORD = N'§'", `char password[] = "§";`, `password <- "§"`,
	// Other names
	"PASSWORD_ADMIN=§", "DB_PSW=§", `psk="§"`, "Passwort: §", "密码：§，请保存", "Пароль: §", "Password for bob: §", "SET PASSWORD FOR 'a'@'%' = '§';",
	`<input type="password" value="§">`, "getByLabel('Password').fill('§')", "cmdkey /user:bob /pass:§",
	// Positions
	`get(url, auth=("admin", "§"))`, `SetBasicAuth("admin", "§")`, `smtp.login(user, '§')`, `getConnection(url, "root", "§")`,
	"net user deploy § /add", "rabbitmqctl add_user app §", `ConvertTo-SecureString "§" -AsPlainText`, "lftp -u bob,§ host", `ssh-keygen -N "§"`,
	"INSERT INTO users (name, password) VALUES ('al', NULL),\n ('bob', '§');", "user,password,role\r\nal,,guest\r\nbob,§,admin",
	// Markup
	"**password:** `§`", "*Password*: §", "<b>DB_PASSWORD</b>=§", "&quot;password&quot;: &quot;§&quot;", "DB\\_PASSWORD=§", "password: “§”",
	"<td>Password</td><td><code>§</code></td>", "\x1b[34;1m\"password\"\x1b[0m: \x1b[0;32m\"§\"\x1b[0m", `\u001b[1mpassword\u001b[0m=§`,
	"\x1b[36mname\x1b[0m: DB_PASSWORD\n\x1b[36mvalue\x1b[0m: §", "&lt;password&gt;§&lt;/password&gt;",
}

// tokenShapes hold at § something that a machine issued.
var tokenShapes = []string{
	"> Authorization: Token §", `"Authorization": "ApiKey §"`, "Proxy-Authorization: SSWS §", "< Set-Cookie: sessionid=§; HttpOnly",
	"Cookie: theme=dark; sid=§", "curl --cookie 's=§' x", "aws configure set aws_secret_access_key §", "ENV API_TOKEN §", "<apiKey>§</apiKey>",
	"https://a.example.com/c?sv=2022&sig=§", "?X-Amz-Signature=§&X-Amz-Date=1", "/cb?code=§&state=1", "/a;jsessionid=§", "SignedHeaders=host, Signature=§",
	"https://§@example.com/r.git", "https://§:x-oauth-basic@example.com", "MAILER_KEY=§", `"SecretString": "§"`, "client-key-data: §", "use the token § there",
	"API Key: §", "API_KEY_OPENAI=§", "GH_PAT=§", "SALT=§", "vault login §", "echo § | gh auth login --with-token",
	"whsec" + "_§", "gsk" + "_§", "annals" + "_0123456789ab_§", "ghp" + "\\_§", "ghp" + "_\x1b[1m§", "ghp" + "_\u200b§",
}

func TestEveryShapeLosesItsSecretAndNothingElse(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	try := func(shapes []string, secrets ...string) {
		for _, shape := range shapes {
			for _, secret := range secrets {
				got := checkPromises(t, New(), "before\n"+strings.ReplaceAll(shape, "§", secret)+"\nafter")
				if strings.Contains(got, secret[3:]) || !strings.HasPrefix(got, "before\n") || !strings.HasSuffix(got, "\nafter") {
					t.Errorf("%q with %s became %q", shape, secret, got)
					break
				}
			}
		}
	}
	passwords, tokens := []string{weak, "Tr0ub4dor!3"}, []string{hex40}
	for range 10 {
		passwords = append(passwords, fakeFrom(random, base62, 14))
		tokens = append(tokens, fakeFrom(random, base62, 36))
	}
	try(passwordShapes, passwords...)
	try(tokenShapes, tokens...)
}

func TestMarkupAroundASecretStays(t *testing.T) {
	for in, want := range map[string]string{
		"é <b>DB_PASSWORD</b>=<i>" + weak + "</i> é":     "é <b>DB_PASSWORD</b>=<i>[redacted:password]</i> é",
		"a\nb\n&quot;password&quot;: &quot;x&amp;&quot;": "a\nb\n&quot;password&quot;: &quot;[redacted:password]&quot;",
		"\x1b[1mhush\x1b[0m-hush\x1b[0m":                 "\x1b[1m[redacted:env]\x1b[0m",
	} {
		if got := New("hush-hush").Text(in); got != want {
			t.Errorf("Text(%q)\n got %q\nwant %q", in, got, want)
		}
	}
}

// nearMisses look like the shapes above, and hold no secret.
var nearMisses = []string{
	"<password>${env.DB_PASSWORD}</password>", "<password></password>", "Vec<Token> and Option<Password>", `<label for="password">Confirm</label>`,
	`<string name="password">Contraseña</string>`, "- name: DB_PASSWORD\n  valueFrom:\n    secretKeyRef: db", "- name: DB_PASSWORD\n- name: PORT\n  value: abc12345",
	`{"name": "password", "type": "string"}, {"value": "abc12345"}`, `["username", "password", "email"]`, `getPassword("Enter it: ")`,
	"password:\n  type: string", "| password | string | required |", "| token | OAuth2 |", "the password is argon2id", "password reset flow",
	"a row is identified by 'id'", "ALTER USER a PASSWORD NULL", "set password length", "--- PASS: TestRound2Cents", "pass: 12", "PASS src/a2.test.ts",
	"mysql -u root -p shop", "docker run mysql -p3306:3306", "mkdir mongo && mkdir -p build", "curl -u $USER:$TOKEN x", "docker run -u 1000:1000 x",
	"openssl rsa -passin env:PW", "echo $PW | docker login --password-stdin", "git@example.com:a/b.git", "node:20-alpine3@sha256:" + hex64, "npm:left-pad2@1.3.0/x",
	"Authorization: Bearer <token>", "authorization: checked before routing", "Cookie: theme=dark; lang=en-GB", "?code=200&sig=1", "exit code=" + hex16,
	"API_SECRET\t2026-01-02T03:04:05Z", "user.signingkey ~/.ssh/id_ed25519.pub", "cat /etc/passwd " + opaque,
	"CACHE_KEY=" + hex32, "**Token:** required", "func f(password *string, token *Token)", "<b>password</b>: see the <a href=x>vault</a>", "napi_create_threadsafe_function",
	"cache key: " + hex32, "API_KEY_ID=" + hex32, "PASSWORD_MIN_LENGTH=12", "TOKEN_TTL=3600s",
	"--insecure-no-password init", "GOOGLE_CREDENTIALS=$HOME/.config/gs-key2.json", "TOKEN_REGEX = /^[A-Za-z0-9_-]+$/;", `password = r""`, "credentials: keys/service2.json",
	`login("user1234", password)`, `connect("db", "shop2024")`, `OAuth("a", "GITHUB2_TOKEN")`, `login(page, "user2@example.com")`, "net user deploy /add",
	"user,password\nbob,required", "f(user, password) values", "the password for bob: see the vault", "密码：不少于8位", "open /tmp/pass: denied4ever",
}

func TestNearMissesStay(t *testing.T) {
	for _, s := range nearMisses {
		if got := New().Text(s); got != s {
			t.Errorf("Text(%q) = %q", s, got)
		}
	}
}
