"""E-invoices and bank files, written to order, and what `rules` makes of a file."""

from sourcemark.domain.values import canonical
from sourcemark.extract.content import Content
from sourcemark.extract.engines.rules.engine import point
from sourcemark.extract.proof.prove import prove
from sourcemark.extract.spec.load import load_spec
from sourcemark.ingest.read import read_bytes


def content_of(data, name="file", locale=None):
    document = read_bytes(data.encode() if isinstance(data, str) else data, name)
    assert document.error is None
    return Content(document.pages, document.metadata, locale, partial=document.partial)


def by_rules(content, spec):
    spec = load_spec(spec)
    return prove(content, spec, [point(content, spec)])


def values(findings):
    """Each field's values as text, with any confidence below `established` after them."""
    found = {}
    for one in findings:
        if one.status != "not_stated":
            words = " or ".join(map(canonical, one.readings)) or one.status
            weak = f" ({one.confidence})" if one.confidence not in (None, "established") else ""
            found.setdefault(one.field, []).append(words + weak)
    return {field: ", ".join(each) for field, each in found.items()}


def ubl(root="Invoice", lines=2):
    line = f"""<a:{root}Line><b:LineExtensionAmount currencyID="EUR">500</b:LineExtensionAmount>
        <a:Item><b:Name>Total care kit</b:Name></a:Item>
        <a:Price><b:PriceAmount currencyID="EUR">1.250</b:PriceAmount></a:Price></a:{root}Line>"""
    return f"""<{root} xmlns="urn:oasis:names:specification:ubl:schema:xsd:{root}-2"
        xmlns:a="urn:a" xmlns:b="urn:b"><b:ID>A/7</b:ID><b:IssueDate>2026-03-04+01:00</b:IssueDate>
        <b:DocumentCurrencyCode>EUR</b:DocumentCurrencyCode><b:AccountingCost>K9</b:AccountingCost>
        <a:BillingReference><a:InvoiceDocumentReference><b:ID>A/6</b:ID>
        <b:IssueDate>2026-01-01</b:IssueDate></a:InvoiceDocumentReference></a:BillingReference>
        <a:AccountingSupplierParty><a:Party><a:PartyName><b:Name>Elms</b:Name></a:PartyName>
        <a:PartyLegalEntity><b:RegistrationName>Ulme GmbH</b:RegistrationName></a:PartyLegalEntity>
        </a:Party></a:AccountingSupplierParty>
        <a:TaxTotal><b:TaxAmount currencyID="SEK">2100.00</b:TaxAmount></a:TaxTotal>
        <a:TaxTotal><b:TaxAmount currencyID="EUR">190.00</b:TaxAmount></a:TaxTotal>
        <a:LegalMonetaryTotal><b:TaxExclusiveAmount currencyID="EUR">1000.00</b:TaxExclusiveAmount>
        <b:TaxInclusiveAmount currencyID="EUR">1190.00</b:TaxInclusiveAmount>
        <b:PrepaidAmount currencyID="EUR">90.00</b:PrepaidAmount>
        <b:PayableAmount currencyID="EUR">1100.00</b:PayableAmount></a:LegalMonetaryTotal>
        {line * lines}</{root}>"""


def cii(version=2, code=380, lines=2):
    root, head, trade = "CrossIndustryInvoice", "ExchangedDocument", "HeaderTrade"
    if version == 1:
        root, head, trade = "CrossIndustryDocument", "HeaderExchangedDocument", "SupplyChainTrade"
    line = """<IncludedSupplyChainTradeLineItem><SpecifiedTradeProduct><Name>Kit</Name>
        </SpecifiedTradeProduct><Settlement><Summation><LineTotalAmount>500</LineTotalAmount>
        </Summation></Settlement></IncludedSupplyChainTradeLineItem>"""
    return f"""<r:{root} xmlns:r="urn:r" xmlns="urn:ram"><{head}><ID>A/7</ID>
        <TypeCode>{code}</TypeCode><IssueDateTime><DateTimeString>20260304</DateTimeString>
        </IssueDateTime></{head}><Transaction>{line * lines}<Applicable{trade}Agreement>
        <SellerTradeParty><Name>Ulme GmbH</Name></SellerTradeParty></Applicable{trade}Agreement>
        <Applicable{trade}Settlement><InvoiceCurrencyCode>EUR</InvoiceCurrencyCode><Summation>
        <TaxBasisTotalAmount>1000.00</TaxBasisTotalAmount>
        <TaxTotalAmount currencyID="SEK">2100.00</TaxTotalAmount>
        <TaxTotalAmount currencyID="EUR">190.00</TaxTotalAmount>
        <GrandTotalAmount>1190.00</GrandTotalAmount><DuePayableAmount>1100.00</DuePayableAmount>
        </Summation></Applicable{trade}Settlement></Transaction></r:{root}>"""


def fattura(bodies=("TD01",), total="1190.00", lines=2, more=""):
    stated = f"<ImportoTotaleDocumento>{total}</ImportoTotaleDocumento>" if total else ""
    line = """<DettaglioLinee><Descrizione>Kit</Descrizione>
        <PrezzoTotale>500</PrezzoTotale></DettaglioLinee>"""
    body = f"""<FatturaElettronicaBody><DatiGenerali><DatiGeneraliDocumento>
        <TipoDocumento>%s</TipoDocumento><Divisa>EUR</Divisa><Data>2026-03-04</Data>
        <Numero>A/%d</Numero>{stated}</DatiGeneraliDocumento></DatiGenerali><DatiBeniServizi>
        {line * lines}<DatiRiepilogo><ImponibileImporto>1000.00</ImponibileImporto>
        <Imposta>190.00</Imposta></DatiRiepilogo></DatiBeniServizi>{more}</FatturaElettronicaBody>"""
    return f"""<ns3:FatturaElettronica xmlns:ns3="urn:f"><FatturaElettronicaHeader>
        <CedentePrestatore><DatiAnagrafici><Anagrafica><Nome>Ulme</Nome><Cognome>GmbH</Cognome>
        </Anagrafica></DatiAnagrafici></CedentePrestatore></FatturaElettronicaHeader>
        {"".join(body % (kind, number) for number, kind in enumerate(bodies, 7))}
        </ns3:FatturaElettronica>"""


# Each bank file opens at 100, pays 30.50 out, takes 1000 in, and has a credit of 9.50 reversed.
def mt940(times=1):
    return times * (
        "{1:F01BANKDEFFAXXX0000000000}{2:O940}{4::20:A\r\n:25:DE02120300000000202051\r\n:28C:1\r\n"
        ":60F:C251231EUR100,\r\n:61:2512310102DR30,5NTRFNONREF\r\n"
        ":86:177?00UEBERWEISUNG?20SVWZ+Rent?31DE44?32Ulme GmbH\r\n:62M:C260102EUR69,50\r\n-}\r\n"
        ":20:B\r\n:25:DE02120300000000202051\r\n:28C:2\r\n:60M:C260102EUR69,50\r\n"
        ":61:260103C1000,NTRFNONREF\r\n:86:/CNTP/NL44/RABONL2U/Es BV//REMI/USTD//Order 7/\r\n"
        ":61:260104RC9,50NTRFBack\r\n:62F:C260104EUR1060,00\r\n-\r\n"
    )


def camt(times=1):
    def entry(amount, side, day, more="", status="BOOK"):
        return f"""<Ntry><Amt Ccy="EUR">{amount}</Amt><CdtDbtInd>{side}</CdtDbtInd><Sts>
            <Cd>{status}</Cd></Sts><BookgDt><Dt>2026-01-0{day}</Dt></BookgDt>{more}</Ntry>"""

    paid = """<NtryDtls><TxDtls><Amt Ccy="EUR">30</Amt><RltdPties><Dbtr><Nm>Us</Nm></Dbtr>
        <Cdtr><Pty><Nm>Ulme GmbH</Nm></Pty></Cdtr></RltdPties><RmtInf><Ustrd>Rent</Ustrd></RmtInf>
        </TxDtls><TxDtls><Amt Ccy="EUR">0.5</Amt></TxDtls></NtryDtls>"""
    entries = entry("30.5", "DBIT", 2, paid) + entry("1000", "CRDT", 3)
    entries += entry("9.50", "DBIT", 4, "<RvslInd>true</RvslInd>") + entry(5, "DBIT", 5, "", "PDNG")
    balance = """<Bal><Tp><CdOrPrtry><Cd>{}</Cd></CdOrPrtry></Tp><Amt Ccy="EUR">{}</Amt>
        <CdtDbtInd>CRDT</CdtDbtInd></Bal>"""
    return f"""<Document xmlns="urn:iso:std:iso:20022:tech:xsd:camt.053.001.08"><BkToCstmrStmt>
        <Stmt><Acct><Id><IBAN>DE02120300000000202051</IBAN></Id></Acct>{balance.format("PRCD", 100)}
        {balance.format("CLBD", "1060.00")}{entries * times}</Stmt></BkToCstmrStmt></Document>"""


def ofx(times=1):
    entries = """<STMTTRN><DTPOSTED>20260102120000[-5:EST]<TRNAMT>-30,5<NAME>Ulme GmbH<MEMO>Rent
        </STMTTRN><STMTTRN><DTPOSTED>20260103<TRNAMT>+1000<NAME>A & B<MEMO></STMTTRN>
        <STMTTRN><DTPOSTED>20260104</DTPOSTED><TRNAMT>-9.50</TRNAMT></STMTTRN>"""
    return f"""OFXHEADER:100\n\n<OFX><CREDITCARDMSGSRSV1><CCSTMTTRNRS><CCSTMTRS><CURDEF>EUR
        <CCACCTFROM><ACCTID>DE02120300000000202051</CCACCTFROM><BANKTRANLIST>{entries * times}
        </BANKTRANLIST><LEDGERBAL><BALAMT>1060.00</LEDGERBAL></CCSTMTRS></CCSTMTTRNRS>
        </CREDITCARDMSGSRSV1></OFX>"""
