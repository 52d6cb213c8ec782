import pytest

from stilltrue.store.secrets import is_secret, redact

TOKEN = "ghp_" + "a1B2c3D4e5" * 4
RANDOM = "Kx9*mTq2" + "Lp7vZr4w"


@pytest.mark.parametrize(
    ("text", "secret"),
    [
        ("postgres://app:{}@db.internal/app", "Wq7$kLm29xPz"),
        ("postgres://app:{}@db.internal/app", "$Wq7k@Lm29"),
        ('PGPASSWORD="{}" psql', RANDOM),
        ("export DB_PASSWORD={}", "swordfish"),
        ('DB_PASSWORD: str = "{}"', "correct horse battery"),
        ('os.environ.get("SMTP_PASS", "{}")', "swordfish"),
        ('{{"clientSecret": "{}"}}', "swordfish"),
        ("`DB_PASSWORD` defaults to `{}`.", "swordfish"),
        ("    POSTGRES_PASSWORD: {}", "swordfish"),
        ('connect(password="{}")', "swordfish"),
        ("DEPLOY_TOKEN = '{}'", "plain-old-words"),
        ("ADMIN_PASSWORD` is `{}", "swordfish"),
        ("ADMIN_PASSWORD defaults to {} in `src/config.py`", "swordfish"),
        ("Set DEPLOY_TOKEN to {}", "a8f3k2m9x7"),
        ("stripe_key: {}", "9f8e7d6c5b4a" * 2),
        ("https://example.com/a?access_token={}&page=2", "a8f3k2m9x7q1"),
        ("deploy --password {} now", "hunter2x9"),
        ("mysql -u app -p{} shop", "hunter2x9"),
        ("https://hooks.slack.com/services/{}", "T0123ABCD/B0123ABCD/" + "a1B2" * 6),
        ("The staging password is {}.", "hunter2x9"),
        ("Change the admin password to {}", "hunter2x9"),
        ("Log in as ann with {}", "Tr0ub4dor&3"),
        ("notes/deploy_{}.md", TOKEN),
        ("The API key is {}.", "7f3a9c1e5b" + "2d8f4a6c0e"),
        ("Our license key for the PDF tool: `{}`", "AB12-CD34-" + "EF56-GH78"),
        ("Use {} as the staging password.", "hunter2x9"),
        ("<password>{}</password>", "swordfish"),
        ("ENV DB_PASSWORD {}", "Zx81kkq9m"),
        ("redis-cli -h cache -a {} ping", "hunter2x9"),
        ("Set DB_PASSWORD to {}", "marmalade"),
        ('in 1a2b3c4 ("chore: change the admin password to {}")', "marmalade"),
        ("Set `SMTP_PASS` to {} before you deploy.", "Swordfish"),
        ("The password for staging is {}. Ask Ann for more.", "marmalade"),
        ("Log in with the password `{}`.", "swordfish"),
        ("- **Password:** `{}`\n- Port: 5432", "swordfish"),
        ('The password is "{}", for both users.', "swordfish"),
        ("Use `{}` as the password.", "swordfish"),
        ("DB_PASSWORD is now {}", "marmalade"),
        ("Rotate the staging DB_PASSWORD to {} (#12)", "chocolate"),
        ("jdbc:oracle:thin:scott/{}@db.internal:1521:orcl", "marmalade"),
        ("sqlplus -s scott/{}@orcl", "marmalade"),
        ("Connect as `scott/{}@//db.internal/orcl`.", "marmalade"),
        ("db:\n  password:\n    {}\n  port: 5432", "marmalade"),
        ("api_token: >-\r\n  {}\r\n", "a8f3k2m9x7"),
        ('env:\n  - name: DB_PASSWORD\n    value: "{}"', "marmalade"),
        ("postgres://app:{}@db.internal/app", "Wq7/kLm2/9xPz"),
        ("redis://:{}@cache.internal:6379/0", "/q7kLm29+xPz="),
        ("| Setting | Value |\n|--|--|\n| Password | `{}` |", "hunter2"),
        ("| User | Password | Role |\r\n|--|--|--|\r\n| ann | {} | owner |\r\n", "swordfish"),
        ("User | Password (dev)\n--|--\nann \\| bob | {} (rotate monthly)", "purple horse battery"),
        ("| Name | Used by | Default |\n|--|--|--|\n| `DB_PASSWORD` | the app | {} |", "Summer.Rain2024"),
        ("## Accounts (dev | staging)\n| User | Postgres password |\n|--|--|\n| ann | {} |", "swordfish"),
        ("| Door | PIN |\n|--|--|\n| front | {} |", "482913"),
        ("| User | Passcode |\n|--|--|\n| ann | {} |", "Xk9`pq77z"),
        ("| **API key** | {} |", "ab12cd34ef"),
        ("Cookie: lang=en; sessionid={}", "8f7e6d5c4b3a" * 2),
    ],
)
def test_a_secret_is_known_by_shape_or_name(text, secret):
    hidden = text.format("[redacted]")
    assert redact(text.format(secret)) == hidden == redact(hidden)


@pytest.mark.parametrize(
    "text",
    [
        "postgres://app:$DB_PASSWORD@db/app and postgres://app:<password>@db/app",
        "PGPASSWORD=$DB_PASSWORD psql, or DB_PASSWORD=<password>",
        "`DEPLOY_TOKEN` defaults to `unset`.",
        "The API key is environment-specific, and the signing key is `keys/ed25519_2024.pem`.",
        "Use argon2id as the password hash. Pass `$DB_PASSWORD` as the password.",
        "ENV PASSWORD_FILE /run/secrets/db",
        "`DB_PASSWORD` is read in `src/db.py`, and `JWT_SECRET` is `config.jwt_secret`.",
        "MAX_TOKENS=4096 TOKEN_TTL=3600 PASSWORD_MIN_LENGTH=12 PASSWORD_HASHER=argon2id",
        "The token check moved to `Web3Provider` and `useOAuth2Login` in 9f8e7d6c5b4a39281706f5e4d3c2b1a09f8e7d6c.",
        "src/auth/token.py:12: `refresh_token` is no longer in the code",
        "Pin numpy to 1.26, and pin node to 20.11.",
        'password = request.form["password"]',
        "`hash_password` is now `make_digest2`, and `JWT_SECRET` is now `SIGNER`.",
        "Move the token to src/auth2/token_v2.py, mail the password to ann99@example.com, and pin to 904a845.",
        "DB_PASSWORD: needed by the worker",
        '_TOKEN = re.compile(r"[a-z]+")',
        "`src/auth` is now `services/oauth-2024`, with next-auth: 5.0.0-beta.25 since token: 2026-01-01T10:00:00Z",
        "Set DB_PASSWORD to your password. Set DB_PASSWORD to enable logins, or set PGPASSWORD to connect.",
        "If the password is required, and the password is wrong, the password is hashed in `auth.py`.",
        "Forgot password is flaky. `hash_password` is async. The admin password is optional. The password is bogus.",
        "Move DB_PASSWORD to compose. DB_PASSWORD is mandatory. Set the password to something long.",
        "password:\n  type: string\nsecret:\n  secretName:\nif not password:\n    return\npassword:\n  $DB_PASSWORD",
        "- name: DB_PASSWORD\n  valueFrom:\n- name: TOKEN_TTL\n  value: 3600s",
        "http://shop:8080/users/ann@example.com, http://shop:$PORT/a/b@c and ssh://git@example.com:acme/shop@v1",
        "jdbc:oracle:thin:@//db:1521/orcl, sqlplus user/password@orcl and actions/checkout@v4",
        "Make the password `required`. Hide the password `field`. The password `validator` runs first.",
        "| Field | Type |\n|--|--|\n| password | string |\n| Password hashing | bcrypt12 |\n| Auth | Auth.js@5 |",
        "| GPIO pin | Needs password | Validate password |\n|--|--|--|\n| GPIO17 | sometimes | `check_strength` |",
        "password: string | undefined\necho $PASSWORD | sha256sum",
        "| Token | Value |\n|--|--|\n| `text-2xl` | 24px |\n| primary500 | #ff00aa |",
        "| User | Password |\n|--|--|\n| a | (none) |\n| b | $B_PASSWORD |\n| c | required |\n| d | ask the owner |",
        "The cache key is `user:42:profile`.",
    ],
)
def test_ordinary_text_is_left_alone(text):
    assert redact(text) == text


@pytest.mark.parametrize(
    ("name", "value", "expected"),
    [
        ("DB_PASSWORD", "swordfish", True),
        ("DB_PASSWORD", "123456", True),
        ("apiKey", '"abcdef"', True),
        ("SECRET_KEY_BASE", "abcdef", True),
        ("DEPLOY_TOKEN", "plain", True),
        ("DATABASE_URL", "postgres://app:" + "Wq7$kLm29xPz@db/app", True),
        ("GREETING", TOKEN, True),
        ("MAX_TOKENS", "4096", False),
        ("TOKEN_TTL", "3600", False),
        ("PASSWORD_MIN_LENGTH", "12", False),
        ("TOKEN_HEADER", "X-Auth", False),
        ("CACHE_KEY", "users", False),
        ("DB_PASSWORD", "$DB_PASSWORD", False),
        ("DB_PASSWORD", "<password>", False),
    ],
)
def test_a_value_is_judged_with_its_name(name, value, expected):
    assert is_secret(name, value) == expected


def test_a_random_value_is_not_shown_whatever_its_name():
    assert is_secret("MAILGUN", "Zq8Lm3Xv9T" + "b2Nc7Rd4Wk")
    assert not is_secret("MODEL", "claude-3-5-sonnet-20241022")
    assert not is_secret("HANDLER", "OAuth2PasswordBearerHandler")
