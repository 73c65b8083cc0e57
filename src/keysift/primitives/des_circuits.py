"""Circuits for DES's eight S-boxes, as `circuits` reads them. tools/des_circuits.py writes this file.

The last four gates of each are its outputs, which don't use their first wire.
"""

# For hardware on which any gate of three inputs is one instruction.
ANY_GATES = (
    # S1: 22 gates before the outputs
    "fdc9C geaB2 ged60 edc6C jfe6C ikb59 ecb74 lgmD2 lic65 noaD8 hpnA6 qoe1C jfe78 mja1E tgf9A upm4E svaE5 uof8F xba68 "
    "yjeD4 zom47 Aua9C hhpAA rrw66 BBq66 ssy66",
    # S2: 21 gates before the outputs
    "fcaEA fec7C hdcC3 iec56 jfa96 kicC3 lka6C mfe61 gnb87 oeb79 pnaF8 olhD7 rib5B srjB0 mjb5D uig2D ncaAB wle96 xqjC6 "
    "yhaB6 zvs21 qql99 ttl99 vvx99 AAp66",
    # S3: 19 gates before the outputs
    "edc69 geb59 hfd74 gfa96 jhc96 kfe02 lda01 lcbE4 mnk5C iol99 kiaDC qdc9C kjiB1 gfa91 tre16 omiA9 uvg35 vfb4E tvfDB "
    "ppj66 rrs99 wwx99 yyk99",
    # S4: 14 gates before the outputs
    "eec91 gdbC6 hga96 igb6A jdc69 kig6D llj5A mkhC6 nfdC3 onk7B lieB7 pqg96 rom4B rki96 ssm66 sso66 tto99 ttcCC",
    # S5: 24 gates before the outputs
    "fed69 fdcA6 ghd69 icb65 jidA2 iba5B kleF9 mjg95 gia2F noe6C pkc89 qgcB7 pkgA5 rsb90 tma45 uec93 vsrCD wutF8 ohfB1 "
    "qhaFA zvn56 yAuE5 Btj5E Cwh69 xxD99 AAa99 DDA99 zzt99",
    # S6: 21 gates before the outputs
    "fea9A gfd96 edcCA ife96 ifcC5 kcb5D edc6C mib78 lnbA6 joiC9 hpi6E qkaB4 rfb7B she90 tjh0D plj9D vgf35 okd1D mhg49 "
    "xyaB6 zvjA5 uul66 rrn99 wwn99 AAb99",
    # S7: 20 gates before the outputs
    "eedBF gfc96 hfd56 ieb59 fdcCE jkh59 lec83 hcb4E igbB4 noe97 mpaD9 njiF9 qlr69 sla36 rfa61 und69 pjh6A vwf8A xba3A "
    "woj83 tts66 yyt66 zzq66 vve99",
    # S8: 17 gates before the outputs
    "edcA9 gebAC hfd69 ifb15 jge65 kif54 lje1D mig69 kfbC3 nob85 pia6C qfa95 ronA9 sqb69 rqj38 utrF4 vol5B ttsCC qqiCC "
    "vvo66 wws99",
)

# For other hardware: each gate before the outputs is at most two of its instructions.
SIMPLE_GATES = (
    # S1: 27 gates before the outputs
    "ddc22 fcd96 fdeA6 hdiEA jdf6A kbi96 jkg96 lbmEA nhj9A olgBA kicAE pbq9A gar14 gfsBE edl96 uic96 vip6A wbo6A tbxBA "
    "yan82 tboA6 qfu54 ArBBA Cja2A Dfp96 Drm9A FBa8A ssl99 zzv99 EEC99 GGx66",
    # S2: 23 gates before the outputs
    "fce56 ebg82 fdcA6 gfd96 fcj96 edk6A bfl6A ecm96 nmb56 ioe2A hpg56 qafA6 nbk9A kgb9A tia9A piu2A oka8A wdc82 xjwA6 "
    "mfb2A pma96 zhw82 rcB96 rrs99 vvk99 yyz99 AAC99",
    # S3: 24 gates before the outputs
    "fed56 feg8A ech96 ief6A jig28 dbj96 kcl6A gcmA8 gfhA6 nfb82 pliA6 noq28 oic9A rbsA6 thq28 udnBE voa2A lbw8A xlu96 "
    "rpyA8 zwtA6 yxaA2 nmaA2 khB82 AAB99 CCq66 yys99 DDl66",
    # S4: 17 gates before the outputs
    "eec66 gae96 dcg28 igd96 hjb9A ibg28 klj9A malBE fbd96 jif6A pei14 qck56 onr9A nis96 ifs6A olhA8 tpm96 ttq66 uug99 "
    "vvw99 vvt99",
    # S5: 28 gates before the outputs
    "fde56 fagAE ecd8A fci56 hdj9A kfc96 jhbA2 mhd14 dbnBE lno56 niaA8 peq96 mib9A hcsAE oja8A ngc28 upvFE lkd56 wax96 "
    "yneBA tza28 rlA82 BbyA6 xns9A meD82 xjA96 Fei28 GvuA6 CCE66 rrj66 FFm99 HHD66",
    # S6: 23 gates before the outputs
    "edcA6 ged9A hef96 heiA6 jhd2A jgk96 lhf56 mcb2A ihb56 nioBE ieaA6 hbq6A prl6A ecmBA sftEA udn6A uav9A whoAE mag56 "
    "nky6A nlaBE Aly28 BbAA6 wwj99 xxz99 ssk66 CCi66",
    # S7: 24 gates before the outputs
    "ecdA8 ecf96 hfd6A gib56 fcjA6 jdk54 edhA2 mel96 ienAE fek6A pbh56 ojqA8 rqa6A smf8A tbr9A lmu96 vau9A jdi14 fax8A "
    "ngy04 oza28 vta28 zjAA6 spy96 wwA66 BBs99 CCh66 DDg66",
    # S8: 20 gates before the outputs
    "dbe8A gdc96 hed9A hbf9A ijf82 kje56 lab04 kim28 nkh96 oal80 pjn96 ibq96 rfa9A slo9A tdl6A rfaA6 ugv02 fwtA2 xvrA6 "
    "obw96 ttr99 rrr55 yyl66 zza99",
)
