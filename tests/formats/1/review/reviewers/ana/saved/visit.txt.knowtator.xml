<annotations>
  <annotation>
    <mention id="EHOST_Instance_1"/>
    <span start="34" end="36"/>
    <spannedText>MS</spannedText>
  </annotation>
  <stringSlotMention id="EHOST_Instance_2">
    <mentionSlot id="key"/>
    <stringSlotMentionValue value="34-36"/>
  </stringSlotMention>
  <stringSlotMention id="EHOST_Instance_3">
    <mentionSlot id="rival 01"/>
    <stringSlotMentionValue value="1: multiple sclerosis (dsyn) [multiple sclerosis]"/>
  </stringSlotMention>
  <stringSlotMention id="EHOST_Instance_4">
    <mentionSlot id="rival 02"/>
    <stringSlotMentionValue value="2: mitral stenosis (dsyn) [mitral stenosis]"/>
  </stringSlotMention>
  <stringSlotMention id="EHOST_Instance_5">
    <mentionSlot id="choice"/>
    <stringSlotMentionValue value="2"/>
  </stringSlotMention>
  <classMention id="EHOST_Instance_1">
    <mentionClass id="Concept"/>
    <hasSlotMention id="EHOST_Instance_2"/>
    <hasSlotMention id="EHOST_Instance_3"/>
    <hasSlotMention id="EHOST_Instance_4"/>
    <hasSlotMention id="EHOST_Instance_5"/>
  </classMention>
  <annotation>
    <mention id="EHOST_Instance_6"/>
    <span start="3" end="8"/>
    <spannedText>fever</spannedText>
  </annotation>
  <stringSlotMention id="EHOST_Instance_7">
    <mentionSlot id="key"/>
    <stringSlotMentionValue value="3-8"/>
  </stringSlotMention>
  <stringSlotMention id="EHOST_Instance_8">
    <mentionSlot id="rival 01"/>
    <stringSlotMentionValue value="1: fever (sosy) [fever]"/>
  </stringSlotMention>
  <stringSlotMention id="EHOST_Instance_9">
    <mentionSlot id="choice"/>
    <stringSlotMentionValue value="1"/>
  </stringSlotMention>
  <classMention id="EHOST_Instance_6">
    <mentionClass id="Concept"/>
    <hasSlotMention id="EHOST_Instance_7"/>
    <hasSlotMention id="EHOST_Instance_8"/>
    <hasSlotMention id="EHOST_Instance_9"/>
  </classMention>
  <eHOST_Adjudication_Status version="1.0"/>
</annotations>
