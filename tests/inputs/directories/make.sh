#!/bin/bash
# Makes the exports in this folder again, with OpenLDAP, Samba, Dovecot and Apache's htdigest. No server is started.
# Run it as root, on Debian with: slapd samba samba-ad-dc samba-ad-provision ldb-tools dovecot-core apache2-utils
#
#     make.sh [openldap] [samba] [dovecot] [apache]
set -euo pipefail
here=$(cd "$(dirname "$0")" && pwd)
work=$(mktemp -d)
trap 'rm -r "$work"' EXIT
cd "$work"

person() { # login, first name, last name, userPassword, further lines
    printf '%s\n' "dn: uid=$1,dc=acme,dc=test" "objectClass: inetOrgPerson" "uid: $1" "cn: $2 $3" "givenName: $2" \
        "sn: $3" "userPassword: $4" "${@:5}" ""
}

openldap() {
    mkdir db
    printf '%s\n' "include /etc/ldap/schema/"{core,cosine,nis,inetorgperson}.schema "modulepath /usr/lib/ldap" \
        "moduleload "{back_mdb,ppolicy} "database mdb" "suffix dc=acme,dc=test" "directory db" >slapd.conf
    posix=("objectClass: posixAccount" "objectClass: shadowAccount" "homeDirectory: /home/user")
    {
        printf '%s\n' "dn: dc=acme,dc=test" "objectClass: dcObject" "objectClass: organization" "o: Acme" "dc: acme" ""
        person ann Ann Lee "$(slappasswd -s Harbour-71)" "departmentNumber: Finance" "mail: ann@acme.test" \
            "pwdChangedTime: 20240301102200Z" "pwdLastSuccess: 20250102030405Z" \
            "pwdHistory: 20220101000000Z#1.3.6.1.4.1.1466.115.121.1.40#38#$(slappasswd -s Harbour-69)" \
            "pwdHistory: 20240301102200Z#1.3.6.1.4.1.1466.115.121.1.40#38#$(slappasswd -s Harbour-70)"
        person bo Bo Østergård "$(slappasswd -h '{CRYPT}' -c '$1$%.8s' -s Lantern-5)" "${posix[@]}" \
            "uidNumber: 1001" "gidNumber: 10" "shadowLastChange: 19000" "shadowMax: 99999"
        person cy Cy Young 'Open sesame 9' "${posix[@]}" "uidNumber: 1002" "gidNumber: 100"
        person di Di Marsh 5f4dcc3b5aa765d61d8327deb882cf99
        person ed Ed Stone "$(slappasswd -h '{SHA}' -s Meadow-3)" "pwdAccountLockedTime: 000001010000Z"
        person flo Flo Reed '{SASL}flo@ACME.TEST'
        printf '%s\n' "dn: cn=wheel,dc=acme,dc=test" "objectClass: posixGroup" "cn: wheel" "gidNumber: 10" "" \
            "dn: cn=staff,dc=acme,dc=test" "objectClass: posixGroup" "cn: staff" "gidNumber: 100" "memberUid: bo" "" \
            "dn: cn=Payroll,dc=acme,dc=test" "objectClass: groupOfNames" "cn: Payroll" \
            "member: UID=Ann, DC=acme, DC=test" "member: cn=Office,dc=acme,dc=test" "" \
            "dn: cn=Office,dc=acme,dc=test" "objectClass: groupOfUniqueNames" "cn: Office" \
            "uniqueMember: cn=Payroll,dc=acme,dc=test" "uniqueMember: uid=ed,dc=acme,dc=test"
    } | slapadd -f slapd.conf
    slapcat -f slapd.conf >"$here/slapcat.ldif"
}

samba() {
    samba-tool domain provision --targetdir=dc --realm=ACME.TEST --domain=ACME --dns-backend=NONE --host-name=dc1 \
        --host-ip=127.0.0.1 --adminpass=Granite-11 --option='interfaces=lo' --option='bind interfaces only=yes' \
        --option='vfs objects=dfs_samba4 acl_xattr xattr_tdb' >/dev/null
    db=dc/private/sam.ldb
    tool() { samba-tool "$@" -H $db -s dc/etc/smb.conf; }
    tool domain passwordsettings set --store-plaintext=on --min-pwd-age=0
    tool user create ann Harbour-70 --given-name=Ann --surname=Lee --department=Finance --description='Pays the bills'
    tool user setpassword ann --newpassword=Harbour-71
    tool user create jmüller Lantern-5 --given-name=Jürgen --surname=Müller --must-change-at-next-login
    tool user create svc_sql Meadow-3x
    tool user create leaver Meadow-3x
    tool user disable leaver
    # Its password never expires, is stored reversibly, and needs no pre-authentication.
    printf '%s\n' "dn: CN=svc_sql,CN=Users,DC=acme,DC=test" "changetype: modify" "replace: userAccountControl" \
        "userAccountControl: $((0x200 | 0x80 | 0x10000 | 0x400000))" "-" "add: servicePrincipalName" \
        "servicePrincipalName: MSSQLSvc/db.acme.test" | ldbmodify -H $db
    tool user setpassword svc_sql --newpassword=Thistle-ö8
    tool group add Tier0
    tool group add Helpdesk
    tool group addmembers Helpdesk ann,Tier0
    tool group addmembers Tier0 Helpdesk
    tool group addmembers 'Domain Admins' Tier0
    facts=(sAMAccountName objectClass objectSid userAccountControl primaryGroupID memberOf displayName department
        description pwdLastSet lastLogon lastLogonTimestamp accountExpires servicePrincipalName)
    ldbsearch -H $db '(sAMAccountName=*)' "${facts[@]}" unicodePwd ntPwdHistory >all.ldif
    # Of the built-in groups, which are many, only three are kept. So are no accounts with random passwords.
    awk -v RS= -v ORS='\n\n' '!/dn:/ || /\nsAMAccountName(: (ann|svc_sql|leaver|Guest|Administrators?|Tier0|Helpdesk|Domain (Admins|Users))(\n|$)|::)/' \
        all.ldif >"$here/ldbsearch.ldif"
    for name in ann svc_sql; do
        tool user getpassword $name --attributes=sAMAccountName,unicodePwd,supplementalCredentials
    done >"$here/samba-tool.ldif"
}

dovecot() {
    line() { echo "$1@acme.test:$(doveadm pw -s "$2" -p Harbour-71)$3"; }
    {
        line ann SHA512-CRYPT ':5000:5000:Ann Lee:/var/mail/ann::userdb_mail=maildir:~/Maildir'
        line bo SSHA256 '::::::nologin=y'
        line cy PLAIN ':5000:5000::/var/mail/cy::'
        line di PLAIN.BASE64 ''
        line ed MD5-CRYPT '::::'
        line flo CLEARTEXT '::::::userdb_quota_rule=*:storage=1G'
    } >"$here/dovecot.passwd"
}

apache() {
    : >"$here/htdigest"
    for name in ann bo; do
        printf 'Harbour-71\nHarbour-71\n' | setsid htdigest "$here/htdigest" 'Staff only' $name
    done
}

[ $# -gt 0 ] || set -- openldap samba dovecot apache
for part; do "$part"; done
