#!/bin/sh
# Writes files/luks-*.xz with cryptsetup 2.6. Key material is random, so small keys keep the files small.
set -eu
cd "$(dirname "$0")/files"
PBKDF2="--pbkdf pbkdf2 --pbkdf-force-iterations 1000"
ARGON2="--pbkdf-memory 64 --pbkdf-force-iterations 4 --pbkdf-parallel 2"
SMALL="--cipher aes-cbc-essiv:sha256 --key-size 128"

format() { truncate -s 4M new.img; printf maple7 | cryptsetup -q luksFormat --key-file - "$@" new.img; }
format2() { format --type luks2 --luks2-keyslots-size 256k "$@"; }
add() { printf %s "$1" >new.key; shift; printf maple7 | cryptsetup -q luksAddKey --key-file - "$@" new.img new.key; rm new.key; }
# Keeps the first $2 bytes, in which the last slot's material ends.
keep() { head -c "$2" new.img | xz -9 >"luks-$1.xz"; rm new.img; }

format --type luks1 --pbkdf-force-iterations 1000 --hash sha1 --cipher aes-cbc-plain --key-size 192; keep 1-sha1 100352
format --type luks1 --pbkdf-force-iterations 1000 --hash ripemd160 $SMALL; keep 1-ripemd160 68096
format --type luks1 --pbkdf-force-iterations 1000 --hash sha512 --key-size 256; keep 1-sha512 132096
format2 --pbkdf argon2id $ARGON2; keep 2-default 288768
format2 $PBKDF2 $SMALL; add birch8 --key-slot 5 --pbkdf argon2i $ARGON2; keep 2-two-slots 162304
format2 $PBKDF2 $SMALL --hash sha512; add birch8 $PBKDF2 --hash sha1 --keyslot-cipher aes-xts-plain64 --keyslot-key-size 256
add cedar9 --pbkdf argon2id $ARGON2; keep 2-mixed 227840
