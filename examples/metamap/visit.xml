<?xml version="1.0" encoding="UTF-8"?>
<MMOs><MMO><AAs></AAs><Negations><Negation><NegTrigger>no</NegTrigger><NegTriggerPIs><NegTriggerPI><StartPos>28</StartPos><Length>2</Length></NegTriggerPI>
</NegTriggerPIs><NegConcPIs><NegConcPI><StartPos>31</StartPos><Length>5</Length></NegConcPI>
</NegConcPIs></Negation>
</Negations><Utterances><Utterance><PMID>00000000</PMID><UttText>She has a cold and a cough. </UttText><UttStartPos>0</UttStartPos><UttLength>28</UttLength><Phrases><Phrase><PhraseText>She</PhraseText><SyntaxUnits><SyntaxUnit><SyntaxType>head</SyntaxType><InputMatch>She</InputMatch><LexCat>noun</LexCat></SyntaxUnit>
</SyntaxUnits><PhraseStartPos>0</PhraseStartPos><PhraseLength>3</PhraseLength><Candidates></Candidates><Mappings></Mappings></Phrase>
<Phrase><PhraseText>has</PhraseText><SyntaxUnits><SyntaxUnit><SyntaxType>head</SyntaxType><InputMatch>has</InputMatch><LexCat>noun</LexCat></SyntaxUnit>
</SyntaxUnits><PhraseStartPos>4</PhraseStartPos><PhraseLength>3</PhraseLength><Candidates></Candidates><Mappings></Mappings></Phrase>
<Phrase><PhraseText>a cold</PhraseText><SyntaxUnits><SyntaxUnit><SyntaxType>det</SyntaxType><InputMatch>a</InputMatch><LexCat>det</LexCat></SyntaxUnit>
<SyntaxUnit><SyntaxType>head</SyntaxType><InputMatch>cold</InputMatch><LexCat>noun</LexCat></SyntaxUnit>
</SyntaxUnits><PhraseStartPos>8</PhraseStartPos><PhraseLength>6</PhraseLength><Candidates><Candidate><CandidateScore>-861</CandidateScore><CandidateCUI>C0009443</CandidateCUI><CandidateMatched>cold</CandidateMatched><CandidatePreferred>Common Cold</CandidatePreferred><SemTypes><SemType>dsyn</SemType></SemTypes><Sources><Source>MSH</Source><Source>MTH</Source></Sources><ConceptPIs><ConceptPI><StartPos>10</StartPos><Length>4</Length></ConceptPI>
</ConceptPIs></Candidate>
<Candidate><CandidateScore>-861</CandidateScore><CandidateCUI>C0009264</CandidateCUI><CandidateMatched>cold</CandidateMatched><CandidatePreferred>Cold Temperature</CandidatePreferred><SemTypes><SemType>npop</SemType></SemTypes><Sources><Source>MSH</Source><Source>MTH</Source></Sources><ConceptPIs><ConceptPI><StartPos>10</StartPos><Length>4</Length></ConceptPI>
</ConceptPIs></Candidate>
</Candidates><Mappings><Mapping><MappingCandidates><Candidate><CandidateScore>-861</CandidateScore><CandidateCUI>C0009443</CandidateCUI><CandidateMatched>cold</CandidateMatched><CandidatePreferred>Common Cold</CandidatePreferred><SemTypes><SemType>dsyn</SemType></SemTypes><Sources><Source>MSH</Source><Source>MTH</Source></Sources><ConceptPIs><ConceptPI><StartPos>10</StartPos><Length>4</Length></ConceptPI>
</ConceptPIs></Candidate>
</MappingCandidates></Mapping>
<Mapping><MappingCandidates><Candidate><CandidateScore>-861</CandidateScore><CandidateCUI>C0009264</CandidateCUI><CandidateMatched>cold</CandidateMatched><CandidatePreferred>Cold Temperature</CandidatePreferred><SemTypes><SemType>npop</SemType></SemTypes><Sources><Source>MSH</Source><Source>MTH</Source></Sources><ConceptPIs><ConceptPI><StartPos>10</StartPos><Length>4</Length></ConceptPI>
</ConceptPIs></Candidate>
</MappingCandidates></Mapping>
</Mappings></Phrase>
<Phrase><PhraseText>and</PhraseText><SyntaxUnits><SyntaxUnit><SyntaxType>head</SyntaxType><InputMatch>and</InputMatch><LexCat>noun</LexCat></SyntaxUnit>
</SyntaxUnits><PhraseStartPos>15</PhraseStartPos><PhraseLength>3</PhraseLength><Candidates></Candidates><Mappings></Mappings></Phrase>
<Phrase><PhraseText>a cough.</PhraseText><SyntaxUnits><SyntaxUnit><SyntaxType>det</SyntaxType><InputMatch>a</InputMatch><LexCat>det</LexCat></SyntaxUnit>
<SyntaxUnit><SyntaxType>head</SyntaxType><InputMatch>cough</InputMatch><LexCat>noun</LexCat></SyntaxUnit>
<SyntaxUnit><SyntaxType>punc</SyntaxType><InputMatch>.</InputMatch></SyntaxUnit>
</SyntaxUnits><PhraseStartPos>19</PhraseStartPos><PhraseLength>8</PhraseLength><Candidates><Candidate><CandidateScore>-861</CandidateScore><CandidateCUI>C0010200</CandidateCUI><CandidateMatched>cough</CandidateMatched><CandidatePreferred>Coughing</CandidatePreferred><SemTypes><SemType>sosy</SemType></SemTypes><Sources><Source>MSH</Source><Source>MTH</Source></Sources><ConceptPIs><ConceptPI><StartPos>21</StartPos><Length>5</Length></ConceptPI>
</ConceptPIs></Candidate>
</Candidates><Mappings><Mapping><MappingCandidates><Candidate><CandidateScore>-861</CandidateScore><CandidateCUI>C0010200</CandidateCUI><CandidateMatched>cough</CandidateMatched><CandidatePreferred>Coughing</CandidatePreferred><SemTypes><SemType>sosy</SemType></SemTypes><Sources><Source>MSH</Source><Source>MTH</Source></Sources><ConceptPIs><ConceptPI><StartPos>21</StartPos><Length>5</Length></ConceptPI>
</ConceptPIs></Candidate>
</MappingCandidates></Mapping>
</Mappings></Phrase>
</Phrases></Utterance>
<Utterance><PMID>00000000</PMID><UttText>No fever.</UttText><UttStartPos>28</UttStartPos><UttLength>9</UttLength><Phrases><Phrase><PhraseText>No fever.</PhraseText><SyntaxUnits><SyntaxUnit><SyntaxType>det</SyntaxType><InputMatch>No</InputMatch><LexCat>det</LexCat></SyntaxUnit>
<SyntaxUnit><SyntaxType>head</SyntaxType><InputMatch>fever</InputMatch><LexCat>noun</LexCat></SyntaxUnit>
<SyntaxUnit><SyntaxType>punc</SyntaxType><InputMatch>.</InputMatch></SyntaxUnit>
</SyntaxUnits><PhraseStartPos>28</PhraseStartPos><PhraseLength>9</PhraseLength><Candidates><Candidate><CandidateScore>-861</CandidateScore><CandidateCUI>C0015967</CandidateCUI><CandidateMatched>fever</CandidateMatched><CandidatePreferred>Fever</CandidatePreferred><SemTypes><SemType>sosy</SemType></SemTypes><Sources><Source>MSH</Source><Source>MTH</Source></Sources><ConceptPIs><ConceptPI><StartPos>31</StartPos><Length>5</Length></ConceptPI>
</ConceptPIs></Candidate>
</Candidates><Mappings><Mapping><MappingCandidates><Candidate><CandidateScore>-861</CandidateScore><CandidateCUI>C0015967</CandidateCUI><CandidateMatched>fever</CandidateMatched><CandidatePreferred>Fever</CandidatePreferred><SemTypes><SemType>sosy</SemType></SemTypes><Sources><Source>MSH</Source><Source>MTH</Source></Sources><ConceptPIs><ConceptPI><StartPos>31</StartPos><Length>5</Length></ConceptPI>
</ConceptPIs></Candidate>
</MappingCandidates></Mapping>
</Mappings></Phrase>
</Phrases></Utterance>
</Utterances></MMO>
</MMOs>