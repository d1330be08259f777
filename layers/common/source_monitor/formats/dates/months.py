"""Month names, for servers that write dates in their own language."""

_NAMES = (
    "january januar janvier enero gennaio janeiro januari января jänner",
    "february februar février febrero febbraio fevereiro februari февраля fevrier",
    "march märz mars marzo março maart марта mrz mrt marts",
    "april avril abril aprile апреля",
    "may mai mayo maggio maio mei мая май maj",
    "june juni juin junio giugno junho июня",
    "july juli juillet julio luglio julho июля",
    "august août agosto augustus августа aout augusti",
    "september septembre septiembre settembre setembro сентября",
    "october oktober octobre octubre ottobre outubro октября",
    "november novembre noviembre novembro ноября",
    "december dezember décembre diciembre dicembre dezembro декабря decembre",
)

MONTHS = {
    spelling: number
    for number, names in enumerate(_NAMES, start=1)
    for name in names.split()
    for spelling in (name, name[:3], name[:4], name[:5])
    # French June and July start alike.
    if spelling != "jui"
}
