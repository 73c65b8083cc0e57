#!/usr/bin/env bash
# Makes the exports in this folder again, with PostgreSQL, MariaDB, sqlite3 and Django (`pip install django`).
# The servers listen only on Unix sockets in a scratch folder. Each password is the account's name and "-pw".
set -euo pipefail
out=$(cd "$(dirname "$0")" && pwd)
scratch=$(mktemp -d)
chmod 777 "$scratch"
cd "$scratch"
PATH=$PATH:$(echo /usr/lib/postgresql/*/bin):/usr/sbin
as_postgres=()
[ "$(id -u)" = 0 ] && as_postgres=(runuser -u postgres --)

stop() {
    "${as_postgres[@]}" pg_ctl -D pg -m immediate stop >/dev/null || true
    [ -z "${mariadb_id:-}" ] || { kill "$mariadb_id"; wait "$mariadb_id"; }
    rm -rf "$scratch"
}
trap stop EXIT

# An application's accounts, beside tables that hold none.
md5() { printf %s "$1" | md5sum | cut -c1-32; }
application="
CREATE TABLE members (id integer, login varchar(40), note text, password varchar(80), is_active boolean,
    is_admin boolean, PRIMARY KEY (id));
INSERT INTO members VALUES (1, 'anna', 'a; b), (''c'' -- d', '$(md5 anna-pw)', true, true),
    (2, 'o''brien', NULL, '$(md5 "o'brien-pw")', false, false), (3, 'jürgen', '', '$(md5 jürgen-pw)', true, false),
    (4, 'sso', '', NULL, true, false), (5, 'odd', '', '\$unknown\$c2FsdHNhbHQ\$ZGlnZXN0ZGlnZXN0', true, false);
CREATE TABLE api_tokens (login varchar(40), password varchar(80));
INSERT INTO api_tokens VALUES ('anna', '$(md5 token)');
CREATE TABLE files (name varchar(40), md5 varchar(32));
INSERT INTO files VALUES ('a.txt', '$(md5 file)');
CREATE TABLE posts (title varchar(40), post_password varchar(40));
INSERT INTO posts VALUES ('Hello', '');"

"${as_postgres[@]}" initdb -D pg -U dba -E UTF8 --no-sync >/dev/null
"${as_postgres[@]}" pg_ctl -D pg -o "-k $scratch -c listen_addresses=" -l pg.log -w start >/dev/null
export PGHOST=$scratch PGUSER=dba PGDATABASE=postgres
psql -q <<SQL
CREATE ROLE anna LOGIN SUPERUSER PASSWORD 'anna-pw';
CREATE ROLE carl NOLOGIN PASSWORD 'carl-pw';
CREATE ROLE lapsed LOGIN PASSWORD 'lapsed-pw' VALID UNTIL '2020-01-01';
SET password_encryption = md5;
CREATE ROLE dora LOGIN PASSWORD 'dora-pw' VALID UNTIL 'infinity';
CREATE ROLE "Erik Ö" LOGIN PASSWORD 'Erik Ö-pw';
CREATE ROLE staff;
GRANT staff TO dora;
$application
SQL
roles="SELECT * FROM pg_authid WHERE rolname !~ '^pg_'"
psql -c "$roles" >"$out/postgres-box.txt"
psql -P linestyle=unicode -P border=2 -c "$roles" >"$out/postgres-unicode.txt"
psql -A -c "$roles" >"$out/postgres-unaligned.txt"
psql --csv -c "$roles" >"$out/postgres.csv"
psql -x -c "$roles" >"$out/postgres-expanded.txt"
psql -At -c "SELECT row_to_json(r) FROM ($roles) r" >"$out/postgres.jsonl"
pg_dumpall --roles-only >"$out/postgres-roles.sql"
pg_dump >"$out/members-copy.sql"
pg_dump --inserts >"$out/members-inserts.sql"

mariadb-install-db --no-defaults --datadir="$scratch/maria" --skip-test-db --user="$(id -un)" >/dev/null
mariadbd --no-defaults --datadir="$scratch/maria" --socket="$scratch/socket" --skip-networking --user="$(id -un)" \
    2>/dev/null &
mariadb_id=$!
client=(--no-defaults --socket="$scratch/socket" --default-character-set=utf8mb4)
for _ in $(seq 120); do mariadb-admin "${client[@]}" ping >/dev/null 2>&1 && break; sleep 0.5; done
mariadb "${client[@]}" <<SQL
CREATE USER anna@'%' IDENTIFIED BY 'anna-pw', bob@localhost IDENTIFIED BY 'bob-pw', nopw@'%';
CREATE USER carl@'10.0.0.%' IDENTIFIED BY 'carl-pw' ACCOUNT LOCK;
CREATE USER old@'%' IDENTIFIED VIA mysql_old_password USING PASSWORD('old-pw');
CREATE USER peer@localhost IDENTIFIED VIA unix_socket;
CREATE USER both_ways@localhost IDENTIFIED VIA mysql_native_password USING PASSWORD('both_ways-pw') OR unix_socket;
GRANT ALL ON *.* TO anna@'%';
CREATE DATABASE shop CHARACTER SET utf8mb4;
GRANT ALL ON shop.* TO bob@localhost;
USE shop;
$application
SQL
users="SELECT User, Host, plugin, authentication_string, Super_priv FROM mysql.user"
mariadb "${client[@]}" -t -e "$users" >"$out/mariadb-box.txt"
mariadb "${client[@]}" -B -e "SELECT * FROM mysql.user" >"$out/mariadb.tsv"
mariadb "${client[@]}" -e "$users\G" >"$out/mariadb-expanded.txt"
mariadb "${client[@]}" -B -e "SELECT * FROM mysql.global_priv" >"$out/mariadb-global-priv.tsv"
mariadb "${client[@]}" -t -e "SELECT * FROM mysql.global_priv" >"$out/mariadb-global-priv-box.txt"
show=$(mariadb "${client[@]}" -BN -e "SELECT CONCAT('SHOW CREATE USER ', QUOTE(User), '@', QUOTE(Host),
    '; SHOW GRANTS FOR ', QUOTE(User), '@', QUOTE(Host), ';') FROM mysql.user")
mariadb "${client[@]}" -B -e "$show" >"$out/mariadb-show.txt"
mariadb "${client[@]}" -t -e "$show" >"$out/mariadb-show-box.txt"
mariadb-dump "${client[@]}" --system=users >"$out/mariadb-users.sql"
mariadb-dump "${client[@]}" mysql global_priv >"$out/mariadb-global-priv.sql"
mariadb-dump "${client[@]}" shop >"$out/members-mariadb.sql"

rm -f "$out/members.sqlite3"
sqlite3 "$out/members.sqlite3" "PRAGMA page_size = 512; $application"
sqlite3 "$out/members.sqlite3" .dump >"$out/members-sqlite.sql"
sqlite3 -json "$out/members.sqlite3" "SELECT * FROM members" >"$out/members.json"

django-admin startproject site_ .
python manage.py migrate >/dev/null
python manage.py shell -v 0 <<'PYTHON'
from django.contrib.auth.hashers import PBKDF2PasswordHasher
from django.contrib.auth.models import User
from django.test import Client

PBKDF2PasswordHasher.iterations = 100
anna = User.objects.create_superuser("anna", "anna@example.org", "anna-pw", first_name="Anna", last_name="Berg")
User.objects.create_user("leaver", password="leaver-pw", is_active=False)
User.objects.create_user("sso")
Client().force_login(anna)
PYTHON
python manage.py dumpdata --indent 1 auth.user sessions contenttypes >"$out/django.json"
python manage.py dumpdata --format jsonl auth.user sessions >"$out/django.jsonl"
